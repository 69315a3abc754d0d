apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: baskets.shop.example.com
  annotations:
    note: "{{ not a template }}"
spec:
  group: shop.example.com
  names: {kind: Basket, plural: baskets}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
