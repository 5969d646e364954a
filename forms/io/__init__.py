"""Reading and writing files: text, pictures, meshes and users' cages."""
