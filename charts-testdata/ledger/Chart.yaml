apiVersion: v2
name: ledger
description: A database with hooks, lookups and roles from outside the chart
version: 0.1.0
