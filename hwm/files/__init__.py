"""Reading and writing files: text, TOML, the bundled data, and writes that leave no half."""
