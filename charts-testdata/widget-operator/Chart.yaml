apiVersion: v2
name: widget-operator
description: Runs Widgets and publishes them through Services or Ingresses
version: 1.4.0
appVersion: "1.4.0"
