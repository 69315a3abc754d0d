apiVersion: v2
name: doubtful
version: 0.1.0
