// What importers make, and what effects draw.
#ifndef KUMIKI_CORE_OUTPUT_H
#define KUMIKI_CORE_OUTPUT_H

#include "schema.h"

// Triangles. `normals`, `uvs` and `colors` are null, or have an item for each position.
typedef struct KumikiMeshData {
    const KumikiVec3 *positions;
    size_t position_count;
    const uint32_t *indices;
    size_t index_count;
    const KumikiVec3 *normals KUMIKI_OPTIONAL;
    const KumikiVec2 *uvs KUMIKI_OPTIONAL;
    const KumikiColor *colors KUMIKI_OPTIONAL;
} KumikiMeshData;

// These hand an importer's result to the engine, which copies it. After a failure, `error` has the message.

// Frees the description.
KUMIKI_FUNCTION KumikiStatus kumiki_output(const KumikiRun *run, uint32_t kind, KumikiString description,
                                           const KumikiBytes *arrays, size_t count, KumikiString *error) {
    KumikiRawAsset asset = {kind, kumiki_bytes(description.text, description.len), {arrays, count}};
    KumikiStatus status = kumiki_engine.imports->add(run, kumiki_str(""), &asset, kumiki_sink(error));
    free(description.text);
    return status;
}

KUMIKI_FUNCTION KumikiStatus kumiki_output_data(const KumikiRun *run, KumikiTypeOf type, const void *value,
                                                KumikiString *error) {
    KumikiString encoded = KUMIKI_ZERO;
    // The engine refuses a value that ends early.
    kumiki_write_value(kumiki_sink(&encoded), type, value);
    return kumiki_output(run, KUMIKI_IMPORTS_DATA, encoded, NULL, 0, error);
}

KUMIKI_FUNCTION KumikiString kumiki_two_numbers(const char *name, uint32_t number, const char *other_name,
                                                uint32_t other) {
    KumikiString record = KUMIKI_ZERO;
    kumiki_put_counted(kumiki_sink(&record), KUMIKI_TAG_RECORD, 2);
    kumiki_put_size(kumiki_key(kumiki_sink(&record), name), number);
    kumiki_put_size(kumiki_key(kumiki_sink(&record), other_name), other);
    return record;
}

KUMIKI_FUNCTION KumikiStatus kumiki_output_image(const KumikiRun *run, uint32_t width, uint32_t height,
                                                 KumikiBytes rgba, KumikiString *error) {
    KumikiString size = kumiki_two_numbers("width", width, "height", height);
    return kumiki_output(run, KUMIKI_IMPORTS_IMAGE, size, &rgba, 1, error);
}

KUMIKI_FUNCTION KumikiStatus kumiki_output_sound(const KumikiRun *run, uint32_t rate, uint32_t channels,
                                                 const float *samples, size_t count, KumikiString *error) {
    KumikiBytes array = kumiki_bytes(samples, count * sizeof(float));
    KumikiString format = kumiki_two_numbers("rate", rate, "channels", channels);
    return kumiki_output(run, KUMIKI_IMPORTS_SOUND, format, &array, 1, error);
}

KUMIKI_FUNCTION KumikiStatus kumiki_output_mesh(const KumikiRun *run, KumikiMeshData mesh, KumikiString *error) {
    const float roughness = 1;
    size_t count = mesh.position_count;
    KumikiBytes arrays[] = {kumiki_bytes(mesh.positions, count * sizeof(KumikiVec3)),
                            kumiki_bytes(mesh.normals, mesh.normals ? count * sizeof(KumikiVec3) : 0),
                            kumiki_bytes(mesh.uvs, mesh.uvs ? count * sizeof(KumikiVec2) : 0),
                            kumiki_bytes(mesh.colors, mesh.colors ? count * sizeof(KumikiColor) : 0),
                            kumiki_bytes(mesh.indices, mesh.index_count * sizeof(uint32_t))};
    KumikiString parts = KUMIKI_ZERO;
    KumikiSink out = kumiki_sink(&parts);
    kumiki_put_counted(out, KUMIKI_TAG_LIST, 1);
    kumiki_put_counted(out, KUMIKI_TAG_RECORD, 1);
    kumiki_put_tag(kumiki_key(out, "roughness"), KUMIKI_TAG_F32);
    kumiki_put_bytes(out, &roughness, sizeof roughness);
    return kumiki_output(run, KUMIKI_IMPORTS_MODEL, parts, arrays, 5, error);
}

// `shape` is the number of a built-in shape.
KUMIKI_FUNCTION KumikiDraw kumiki_shape(uint32_t shape, KumikiTransform at, KumikiColor color) {
    KumikiDraw draw = {{at.rotation.x, at.rotation.y, at.rotation.z, at.rotation.w},
                       {at.position.x, at.position.y, at.position.z},
                       shape,
                       {at.scale.x, at.scale.y, at.scale.z},
                       0,
                       color};
    return draw;
}

KUMIKI_FUNCTION void kumiki_draw(KumikiCanvas *canvas, KumikiDraw draw) {
    if (canvas->len == canvas->capacity) {
        canvas->grow(canvas);
    }
    canvas->draws[canvas->len++] = draw;
}

#endif
