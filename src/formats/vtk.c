#include "formats/vtk.h"

#include <inttypes.h>
#include <string.h>

#include "formats/format.h"
#include "formats/number_text.h"
#include "formats/series.h"
#include "formats/xml.h"

enum { VTK_AXES = 3 };

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

typedef struct {
    const ArrayInfo *array;
    const Geometry *geometry;
    double time;
    GeometryAxis axes[VTK_AXES];
} Image;

bool vtk_check(const ArrayInfo *array, const Geometry *geometry, Error *error) {
    if (geometry->axis_count > VTK_AXES)
        return error_set(error, "'%s' has more than three dimensions", array->name);
    for (int i = 0; i < geometry->axis_count; i++)
        if (geometry->axes[i].points > INT32_MAX)
            return error_set(error, "VTK counts fewer than 2^31 points along an axis");
    return true;
}

// A spec's first three axes are VTK's x, y and z, so a field over the first and third lines up with
// the others.
static void place_axes(Image *image) {
    const Geometry *geometry = image->geometry;
    bool keeps_numbers = geometry->axes[geometry->axis_count - 1].number < VTK_AXES;
    for (int i = 0; i < VTK_AXES; i++)
        image->axes[i] = (GeometryAxis){.points = 1, .spacing = 1};
    for (int i = 0; i < geometry->axis_count; i++)
        image->axes[keeps_numbers ? geometry->axes[i].number : i] = geometry->axes[i];
}

static void put_extent(const Image *image, const char *attribute, FILE *file) {
    const GeometryAxis *axes = image->axes;
    fprintf(file, " %s=\"0 %" PRId64 " 0 %" PRId64 " 0 %" PRId64 "\"", attribute,
            axes[0].points - 1, axes[1].points - 1, axes[2].points - 1);
}

static void put_triple(const char *attribute, double x, double y, double z, FILE *file) {
    fprintf(file, " %s=\"%s %s %s\"", attribute, number_short(x).text, number_short(y).text,
            number_short(z).text);
}

static void put_name(const char *attribute, const char *name, const char *suffix, FILE *file) {
    fprintf(file, " %s=\"", attribute);
    xml_put_text(file, name);
    fprintf(file, "%s\"", suffix);
}

static int component_count(const Image *image) {
    return geometry_components(image->geometry, image->array) * element_parts(image->array->type);
}

static void put_component_names(const Image *image, FILE *file) {
    int parts = element_parts(image->array->type);
    for (int i = 0; i < component_count(image) && component_count(image) > 1; i++) {
        char attribute[32];
        snprintf(attribute, sizeof attribute, "ComponentName%d", i);
        const char *part = parts == 1 ? "" : i % parts == PART_REAL ? " re" : " im";
        put_name(attribute, image->geometry->component_names[i / parts], part, file);
    }
}

static void put_point_data(const Image *image, FILE *file) {
    static const char *const TYPES[] = {[STORAGE_F64] = "Float64",
                                        [STORAGE_F32] = "Float32",
                                        [STORAGE_I32] = "Int32",
                                        [STORAGE_U8] = "UInt8"};
    int components = component_count(image);
    fputs("      <PointData", file);
    if (components <= 3)
        put_name(components == 3 ? "Vectors" : "Scalars", image->array->name, "", file);
    fprintf(file, ">\n        <DataArray type=\"%s\"", TYPES[element_storage(image->array->type)]);
    put_name("Name", image->array->name, "", file);
    fprintf(file, " NumberOfComponents=\"%d\"", components);
    put_component_names(image, file);
    fputs(" format=\"appended\" offset=\"0\"/>\n      </PointData>\n", file);
}

static bool write_header(void *context, FILE *file, Error *error) {
    const Image *image = context;
    const GeometryAxis *axes = image->axes;
    (void)error;
    fputs(XML_DECLARATION "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" "
                          "header_type=\"UInt64\">\n  <ImageData",
          file);
    put_extent(image, "WholeExtent", file);
    put_triple("Origin", axes[0].origin, axes[1].origin, axes[2].origin, file);
    put_triple("Spacing", axes[0].spacing, axes[1].spacing, axes[2].spacing, file);
    fprintf(file,
            ">\n    <FieldData>\n      <DataArray type=\"Float64\" Name=\"TimeValue\" "
            "NumberOfTuples=\"1\" format=\"ascii\">%s</DataArray>\n    </FieldData>\n    <Piece",
            number_short(image->time).text);
    put_extent(image, "Extent", file);
    fputs(">\n", file);
    put_point_data(image, file);
    fputs("    </Piece>\n  </ImageData>\n  <AppendedData encoding=\"raw\">\n   _", file);
    int64_t bytes = array_element_count(image->array) * element_bytes(image->array->type);
    fwrite(&bytes, sizeof bytes, 1, file);
    return true;
}

bool vtk_save(const char *path, const FileArray *entry, const Geometry *geometry, double time,
              Error *error) {
    Image image = {entry->array, geometry, .time = time};
    place_axes(&image);
    ArrayFile contents = {.write_header = write_header,
                          .context = &image,
                          .arrays = entry,
                          .count = 1,
                          .fortran_order = true,
                          .trailer = "\n  </AppendedData>\n</VTKFile>\n"};
    return array_file_write(entry->share->ranks, path, &contents, error);
}

const JournalForm VTK_COLLECTION = {
    .header = XML_DECLARATION "<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n",
    .before_step = "    <!-- step ",
    .trailer = "  </Collection>\n</VTKFile>\n",
};

const char *vtk_collection_path(Arena *arena, const char *pattern) {
    static const char JOINERS[] = "_-. ";
    const char *name = path_file_name(pattern);
    if (format_of_name(name) != FORMAT_VTI || !strstr(name, SERIES_MARK))
        return NULL;
    char *stem = arena_string(arena, name, (size_t)(strrchr(name, '.') - name));
    for (char *mark; (mark = strstr(stem, SERIES_MARK));) {
        const char *rest = mark + strlen(SERIES_MARK);
        if (mark == stem)
            rest += strspn(rest, JOINERS);
        while (mark > stem && strchr(JOINERS, mark[-1]))
            mark--;
        memmove(mark, rest, strlen(rest) + 1);
    }
    return arena_format(arena, "%.*s%s.pvd", (int)(name - pattern), pattern,
                        *stem ? stem : "series");
}

bool vtk_collection_add(Journal *collection, int64_t step, double time, const char *image,
                        Error *error) {
    if (!journal_begin_row(collection, step))
        return true;
    fprintf(collection->file, " --> <DataSet timestep=\"%s\"", number_short(time).text);
    put_name("file", path_file_name(image), "", collection->file);
    fputs("/>", collection->file);
    return journal_end_row(collection, error);
}
