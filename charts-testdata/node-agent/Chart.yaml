apiVersion: v2
name: node-agent
description: Has pods that reach into the node, and accounts that reach further than their roles say.
version: 0.1.0
