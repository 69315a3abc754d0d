//! YAML as Helm reads and writes it, plain or under conditions.
