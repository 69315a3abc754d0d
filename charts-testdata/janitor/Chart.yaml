apiVersion: v2
name: janitor
description: Grants more than its program uses. scripts/audit-log plays that program.
version: 0.1.0
