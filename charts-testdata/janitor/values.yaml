nodes:
  # Let the janitor look at nodes.
  read: false
