// SPDX-License-Identifier: MIT
/* The arithmetic of userspace/cli/draw/shaders/, as it would be written in GLSL. */

#include "twin.h"

const char twin_declarations[] = R"(
layout(std140, row_major, binding = 0) uniform View {
	mat4 world_to_clip;
	mat4x3 world_to_shadow;
	vec3 eye, to_sun, sun, sky, ground, fill, fog;
	float fog_density;
};
)";

const char twin_vertex_shader[] = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 color;
layout(location = 4) in mat3x4 transform;
layout(location = 7) in mat3 normal_transform;
layout(location = 10) in vec4 instance_color;

out vec3 world, smooth_normal;
out vec2 texture_uv;
out vec4 tint;

void main()
{
	world = vec4(position, 1.0) * transform;
	gl_Position = world_to_clip * vec4(world, 1.0);
	smooth_normal = normal * normal_transform;
	texture_uv = uv;
	tint = color * instance_color;
}
)";

const char twin_fragment_shader[] = R"(
layout(std140, binding = 1) uniform Surface {
	vec4 paint;
	vec3 emission;
	float cutoff, specular, shininess, fresnel;
};
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler2DShadow shadow_map;

in vec3 world, smooth_normal;
in vec2 texture_uv;
in vec4 tint;

#ifdef GBUFFER
layout(location = 0) out vec4 targets[4];
#elif defined(COLOR)
layout(location = 0) out vec4 targets[1];
#endif

float unshadowed(vec3 normal)
{
	vec3 at = world_to_shadow * vec4(world + 0.06 * normal, 1.0);

	return 0.25 * (textureOffset(shadow_map, at, ivec2(-1, 0)) +
		       textureOffset(shadow_map, at, ivec2(1, 0)) +
		       textureOffset(shadow_map, at, ivec2(0, -1)) +
		       textureOffset(shadow_map, at, ivec2(0, 1)));
}

vec4 light(vec4 base, vec3 normal)
{
	vec3 view = normalize(eye - world);
	float facing = clamp(dot(normal, view), 0.0, 1.0);
	float sunlight = clamp(dot(normal, to_sun), 0.0, 1.0);
#ifdef SHADOW
	sunlight *= unshadowed(normal);
#endif
	vec3 diffuse = mix(ground, sky, 0.5 * normal.y + 0.5) + fill * facing + sun * sunlight;
	float highlight = pow(max(dot(normal, normalize(view + to_sun)), 0.001), shininess);
	vec3 color = base.rgb * diffuse + emission + sun * (highlight * specular * sunlight);
	float haze = distance(eye, world) * fog_density;
	float grazing = 1.0 - facing;

	return vec4(mix(fog, color, 1.0 / (1.0 + haze * haze)),
		    base.a * (1.0 - fresnel * grazing * grazing));
}

void main()
{
	vec4 base = tint * paint;
	vec3 normal = vec3(0.0);
#ifdef TEXTURE
	base *= texture(image, texture_uv);
#endif
#ifdef CUTOUT
	if (base.a < cutoff)
		discard;
#endif
#ifdef LIGHT
	normal = normalize(gl_FrontFacing ? smooth_normal : -smooth_normal);
	targets[0] = light(base, normal);
#elif defined(COLOR)
	targets[0] = base;
#endif
#ifdef GBUFFER
	targets[1] = base;
	targets[2] = vec4(0.5 * normal + 0.5, 0.0);
	targets[3] = vec4(world, 0.0);
#endif
}
)";
