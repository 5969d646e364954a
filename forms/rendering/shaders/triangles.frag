#version 330 core
out vec4 colour;

// The triangle's number plus one, lowest byte first; zero is the background.
void main() { colour = vec4((ivec4(gl_PrimitiveID + 1) >> ivec4(0, 8, 16, 24)) & 255) / 255.0; }
