apiVersion: v2
name: kiosk
description: A web server with two faults that its defaults do not show
version: 0.1.0
