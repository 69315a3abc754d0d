mod generate;
mod guarded;
mod guarded_properties;
mod plain;
mod support;
mod write;
