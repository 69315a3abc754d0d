//! Template values and text whose parts hold under conditions.
