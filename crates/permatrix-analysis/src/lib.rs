//! Finds the values under which a Helm chart grants each permission.
