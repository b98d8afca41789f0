// Importers in C++. They run on background threads, possibly several at once.
#ifndef KUMIKI_CPP_IMPORTERS_HPP
#define KUMIKI_CPP_IMPORTERS_HPP

#include "../core/output.h"
#include "errors.hpp"

namespace kumiki {

// Triangles. `normals`, `uvs` and `colors` are empty, or have an item for each position.
struct MeshData {
    std::vector<Vec3> positions = {};
    std::vector<uint32_t> indices = {};
    std::vector<Vec3> normals = {};
    std::vector<Vec2> uvs = {};
    std::vector<Color> colors = {};
};

// sRGB pixels of four bytes, in rows from the top.
struct ImageData {
    uint32_t width = 0, height = 0;
    std::vector<uint8_t> rgba = {};
};

// From -1 to 1. In stereo, left and right alternate.
struct SoundData {
    uint32_t rate = 48000, channels = 1;
    std::vector<float> samples = {};
};

// An importer's access to files. Every file that it asks for is watched.
struct Import {
    const KumikiRun *run;

    // The imported file's path under `assets/`.
    std::string path() const {
        std::string text;
        kumiki_engine.imports->path(run, detail::sink(text));
        return text;
    }

    // Lines of text end in `\n` alone.
    std::string text(Location at = {}) const { return read_text(path(), at); }
    std::string bytes(Location at = {}) const { return read_bytes(path(), at); }
    std::string read_text(Asset file, Location at = {}) const { return read(kumiki_engine.imports->text, file, at); }
    std::string read_bytes(Asset file, Location at = {}) const { return read(kumiki_engine.imports->bytes, file, at); }
    void warn(std::string_view message) const { kumiki_engine.imports->warn(run, detail::str(message)); }

    // An error to throw, for a mistake in a line of the imported file.
    Error error_on_line(uint32_t line, std::string message, Location at = {}) const {
        kumiki_engine.imports->blame_line(run, line);
        return Error(std::move(message), KUMIKI_STATUS_FAILED, at);
    }

  private:
    std::string read(decltype(KumikiImports::text) function, Asset file, Location at) const {
        std::string answer;
        if (KumikiStatus status = function(run, file.id, detail::sink(answer))) {
            throw Error(answer, status, at);
        }
        return answer;
    }
};

namespace detail {

template <class T> constexpr uint32_t output_kind = KUMIKI_IMPORTS_DATA;
template <> inline constexpr uint32_t output_kind<MeshData> = KUMIKI_IMPORTS_MODEL;
template <> inline constexpr uint32_t output_kind<ImageData> = KUMIKI_IMPORTS_IMAGE;
template <> inline constexpr uint32_t output_kind<SoundData> = KUMIKI_IMPORTS_SOUND;

template <class C, class T> const C *attribute(const std::vector<T> &items, size_t count) {
    if (!items.empty() && items.size() != count) {
        throw Error("a mesh needs one normal, UV or color for each position, or none", KUMIKI_STATUS_FAILED, {"", 0});
    }
    return items.empty() ? nullptr : reinterpret_cast<const C *>(items.data());
}

template <class T> KumikiStatus output(const KumikiRun *run, const T &it, KumikiString *error) {
    if constexpr (std::is_same_v<T, MeshData>) {
        size_t count = it.positions.size();
        return kumiki_output_mesh(run,
                                  {attribute<KumikiVec3>(it.positions, count), count, it.indices.data(),
                                   it.indices.size(), attribute<KumikiVec3>(it.normals, count),
                                   attribute<KumikiVec2>(it.uvs, count), attribute<KumikiColor>(it.colors, count)},
                                  error);
    } else if constexpr (std::is_same_v<T, ImageData>) {
        return kumiki_output_image(run, it.width, it.height, kumiki_bytes(it.rgba.data(), it.rgba.size()), error);
    } else if constexpr (std::is_same_v<T, SoundData>) {
        return kumiki_output_sound(run, it.rate, it.channels, it.samples.data(), it.samples.size(), error);
    } else {
        return kumiki_output_data(run, type_of<T>, &it, error);
    }
}

template <auto function> bool add_importer(KumikiEntry entry, const char *endings) {
    static KumikiImporter importer = {
        entry, endings, output_kind<decltype(function(Import{}))>, [](const KumikiRun *run, KumikiBytes) {
            return contain({importer.entry.file, importer.entry.line}, [=] {
                KumikiString error = {};
                KumikiStatus status = output(run, function(Import{run}), &error);
                if (status != KUMIKI_STATUS_OK) {
                    kumiki_engine.report->failed(kumiki_str(error.text), kumiki_str(""), 0);
                }
                free(error.text);
                return status;
            });
        }};
    return kumiki_register(&kumiki_registry.importers, &importer.entry);
}

} // namespace detail
} // namespace kumiki

// Follows a function that takes an `Import`, and returns `MeshData`, `ImageData`, `SoundData` or any field. `endings`
// is one such as "csv, tsv".
#define KUMIKI_IMPORTER(function, endings)                                                                             \
    [[maybe_unused]] static const bool kumiki_importer_##function =                                                    \
        ::kumiki::detail::add_importer<function>({#function, __FILE__, __LINE__}, endings)

#endif
