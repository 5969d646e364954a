// Draws a quad mesh with WebGL 2, in the plaster and the light of the study's own pictures.
//
// One pass writes each pixel's normal and depth. A second reads occlusion and shadow from that depth
// at five distances, as forms/rendering/shading.py does. The camera is orthographic.

const FILL = 0.92; // of the frame, from the study's own camera

const SURFACE = [`#version 300 es
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
uniform mat3 axes;
uniform vec2 middle, reach;
out vec4 seen;
void main() {
  vec3 p = point * axes;
  seen = vec4(normal * axes, p.z);
  gl_Position = vec4((p.xy - middle) / reach, -0.9 * p.z, 1);
}`, `#version 300 es
precision highp float;
in vec4 seen;
out vec4 planes;
void main() {
  // Forms pass through themselves, and many are inside out, so both sides face the camera.
  vec3 n = normalize(seen.xyz + 1e-9) * (seen.z < 0.0 ? -1.0 : 1.0);
  planes = vec4(n.xy, max(n.z, 0.001), seen.w);
}`];

const LIGHT = [`#version 300 es
out vec2 at;
void main() {
  at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(at * 2.0 - 1.0, 0, 1);
}`, `#version 300 es
precision highp float;
uniform highp sampler2D planes;
uniform vec2 reach;
uniform float frame;
in vec2 at;
out vec4 colour;
const vec3 KEY = vec3(-0.52, 0.56, 0.645), FILL = vec3(0.8, -0.1, 0.59);
void main() {
  vec4 here = texelFetch(planes, ivec2(gl_FragCoord.xy), 0);
  vec3 n = here.xyz;
  if (n.z <= 0.0) { colour = vec4(vec3(22.0 / 255.0), 1); return; }
  float pixel = 2.0 * reach.x / float(textureSize(planes, 0).x), ambient = 1.0, shadow = 0.0;
  for (int scale = 0; scale < 5; scale++) {
    float far = max(frame * exp2(float(scale) - 7.0), 1.5 * pixel), covered = 0.0;
    float blur = max(log2(far / pixel) - 1.2, 0.0);
    for (int k = 0; k < 8; k++) {
      float angle = (float(k) + 0.5 * float(scale % 2)) * 0.7853982;
      vec2 away = far * vec2(cos(angle), sin(angle));
      float dz = textureLod(planes, at + away / (2.0 * reach), blur).w - here.w;
      float rise = max(dot(n, vec3(away, dz)) - 0.05 * far - 0.0005, 0.0);
      covered += rise * far / (far * far + 0.45 * dz * dz);
    }
    ambient *= 1.0 - min(covered / 8.0, 0.7);
    for (int k = 0; k < 2; k++) {
      float along = far * (1.0 + 0.41 * float(k));
      float other = textureLod(planes, at + along * normalize(KEY.xy) / (2.0 * reach), blur).w;
      float above = (other - here.w) / along - KEY.z / length(KEY.xy);
      shadow = max(shadow, min(min(above * 0.8 + 0.35, 1.5 - above * 0.2), 1.0));
    }
  }
  float key = max(dot(n, KEY) * 0.87 + 0.13, 0.0), lit = 1.0 - smoothstep(0.0, 1.0, shadow);
  float direct = 0.74 * key * sqrt(key) * lit * (0.35 + 0.65 * ambient);
  float room = 0.16 + 0.07 * n.y + 0.11 * max(dot(n, FILL), 0.0);
  colour = vec4(vec3(sqrt(direct + room * ambient + 0.01)), 1);
}`];

// The directions to the picture's right, to its top and to the camera.
function axesOf({ azimuth, elevation }) {
  const [turn, tilt] = [azimuth, elevation].map((degrees) => degrees * Math.PI / 180), { sin, cos } = Math;
  return [cos(turn), sin(turn), 0, -sin(turn) * sin(tilt), cos(turn) * sin(tilt), cos(tilt), sin(turn) * cos(tilt), -cos(turn) * cos(tilt), sin(tilt)];
}

// From the bytes that web/meshing.py describes.
function meshOf(bytes) {
  const [count, quadCount] = new Uint32Array(bytes, 0, 2);
  const points = new Float32Array(bytes, 8, 3 * count), quads = new Uint32Array(bytes, 8 + 12 * count, 4 * quadCount);
  const normals = new Float32Array(3 * count), triangles = new Uint32Array(6 * quadCount);
  for (let q = 0, t = 0; q < quads.length; q += 4) {
    const a = 3 * quads[q], b = 3 * quads[q + 1], c = 3 * quads[q + 2], d = 3 * quads[q + 3];
    for (let x = 0; x < 3; x++) {
      const y = (x + 1) % 3, z = (x + 2) % 3;
      const area = (points[c + y] - points[a + y]) * (points[d + z] - points[b + z]) - (points[c + z] - points[a + z]) * (points[d + y] - points[b + y]);
      normals[a + x] += area; normals[b + x] += area; normals[c + x] += area; normals[d + x] += area;
    }
    triangles[t++] = triangles[t + 2] = quads[q];
    triangles[t++] = quads[q + 1];
    triangles[t++] = triangles[t + 1] = quads[q + 2];
    triangles[t + 2] = quads[q + 3];
    t += 3;
  }
  for (let k = 0; k < normals.length; k += 3) {
    const length = Math.sqrt(normals[k] ** 2 + normals[k + 1] ** 2 + normals[k + 2] ** 2) || 1;
    normals[k] /= length; normals[k + 1] /= length; normals[k + 2] /= length;
  }
  return { points, normals, triangles };
}

// The width and the height of the points as a camera sees them, about the line of sight.
function extentOf(points, camera) {
  const axes = axesOf(camera);
  return [0, 3].map((row) => {
    let most = 1e-6;
    for (let k = 0; k < points.length; k += 3) {
      most = Math.max(most, Math.abs(points[k] * axes[row] + points[k + 1] * axes[row + 1] + points[k + 2] * axes[row + 2]));
    }
    return 2 * most;
  });
}

// Null where the browser lacks what it needs.
export function plaster(canvas, home) {
  const gl = canvas.getContext("webgl2", { antialias: false, alpha: false, depth: false, preserveDrawingBuffer: true });
  if (!gl || !(gl.getExtension("EXT_color_buffer_float") || gl.getExtension("EXT_color_buffer_half_float"))) return null;
  const [surface, light] = [SURFACE, LIGHT].map((sources) => {
    const program = gl.createProgram();
    for (const [k, source] of sources.entries()) {
      const shader = gl.createShader(k ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    return gl.getProgramParameter(program, gl.LINK_STATUS) && program;
  });
  if (!surface || !light) return null;
  const buffers = [0, 1, 2].map(() => gl.createBuffer()), planes = gl.createTexture();
  const depths = gl.createRenderbuffer(), target = gl.createFramebuffer();
  let corners = 0, extent = [1, 1], size = "";

  function resize(width, height) {
    Object.assign(canvas, { width, height });
    gl.bindTexture(gl.TEXTURE_2D, planes);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA16F, width, height, 0, gl.RGBA, gl.HALF_FLOAT, null);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.bindRenderbuffer(gl.RENDERBUFFER, depths);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, planes, 0);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depths);
    gl.viewport(0, 0, width, height);
  }

  const uniform = (name) => gl.getUniformLocation(gl.getParameter(gl.CURRENT_PROGRAM), name);
  // The length in the mesh that one pixel of the page covers.
  const pixel = (zoom) => Math.max(extent[0] / canvas.clientWidth, extent[1] / canvas.clientHeight) / FILL / zoom;

  return {
    pixel,
    load(bytes) {
      const { points, normals, triangles } = meshOf(bytes);
      for (const [k, values] of [points, normals].entries()) {
        gl.bindBuffer(gl.ARRAY_BUFFER, buffers[k]);
        gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
        gl.enableVertexAttribArray(k);
        gl.vertexAttribPointer(k, 3, gl.FLOAT, false, 0, 0);
      }
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffers[2]);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles, gl.STATIC_DRAW);
      [corners, extent] = [triangles.length, extentOf(points, home)];
    },
    // `density` is the samples along a pixel of the page.
    draw(camera, density) {
      const sides = [canvas.clientWidth, canvas.clientHeight], samples = sides.map((side) => Math.max(Math.round(side * density), 1));
      if (size !== (size = samples.join())) resize(...samples);
      const reach = sides.map((side) => side * pixel(camera.zoom) / 2);
      gl.bindFramebuffer(gl.FRAMEBUFFER, target);
      gl.useProgram(surface);
      gl.enable(gl.DEPTH_TEST);
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, -0.6]);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      gl.uniformMatrix3fv(uniform("axes"), false, axesOf(camera));
      gl.uniform2f(uniform("middle"), camera.x, camera.y);
      gl.uniform2fv(uniform("reach"), reach);
      gl.drawElements(gl.TRIANGLES, corners, gl.UNSIGNED_INT, 0);
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.generateMipmap(gl.TEXTURE_2D);
      gl.useProgram(light);
      gl.disable(gl.DEPTH_TEST);
      gl.uniform2fv(uniform("reach"), reach);
      gl.uniform1f(uniform("frame"), Math.sqrt(extent[0] * extent[1] / camera.zoom) / FILL);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    },
  };
}
