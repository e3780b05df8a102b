// .vti and .pvd files, as VTK's own reader sees them.
#include "command_support.h"

// read(path) gives the image, and its one array with the shape of a .npy file but for axes of
// size 1.
#define VTK_READER                                                                                 \
    "from vtkmodules.vtkIOXML import vtkXMLImageDataReader\n"                                      \
    "from vtkmodules.util.numpy_support import vtk_to_numpy\n"                                     \
    "def read(path):\n"                                                                            \
    "    reader = vtkXMLImageDataReader()\n"                                                       \
    "    reader.SetFileName(path)\n"                                                               \
    "    reader.Update()\n"                                                                        \
    "    image = reader.GetOutput()\n"                                                             \
    "    values = vtk_to_numpy(image.GetPointData().GetArray(0))\n"                                \
    "    return image, values.reshape(*image.GetDimensions()[::-1], -1).T.squeeze()\n"

#define BOTH(name) "--save", name "=" name ".vti", "--save", name "=" name ".npy"

START_TEST(vtk_reads_back_the_values_origin_spacing_and_components) {
    write_scratch("kinds.stencil",
                  "axis x = 5 cells from -1 to 1.5 periodic\naxis y = 4 nodes from 2 to 2.3\n"
                  "axis z = 3 cells from 0 to 1e-3\n"
                  "field θ, v[3]\nfield c[NO, O3] over x, y : f32\nfield face staggered y, z\n"
                  "field wall over x, z : u8\nfield count over y : i32\n"
                  "field wave over x, y : complex\n"
                  "init { θ = x + 10 * y + 1e5 * z;  v[q < 3] = random(q);  NO = x;  O3 = y\n"
                  "       face = y + z;  wall = 10 * ix + iz;  count = -iy;  wave = x + I * y }\n"
                  "output twice = 2 * θ\n");
    EXPECT_STATUS(0, "run", "kinds.stencil", QUICKLY, BOTH("θ"), BOTH("v"), BOTH("c"), BOTH("face"),
                  BOTH("wall"), BOTH("count"), BOTH("wave"), BOTH("twice"));
    run_numpy(
        VTK_READER
        "for name in 'θ v c face wall count wave twice'.split():\n"
        "    image, values = read(name + '.vti')\n"
        "    saved = np.load(name + '.npy')\n"
        "    saved = np.stack([saved.real, saved.imag]) if name == 'wave' else saved\n"
        "    assert values.dtype == saved.dtype and np.array_equal(values, saved), name\n"
        "    assert image.GetPointData().GetArrayName(0) == name\n"
        "def check(name, dimensions, origin, spacing):\n"
        "    image, _ = read(name + '.vti')\n"
        "    assert image.GetDimensions() == dimensions, name\n"
        "    assert np.allclose(image.GetOrigin(), origin, 1e-14, 0), name\n"
        "    assert np.allclose(image.GetSpacing(), spacing, 1e-14, 0), name\n"
        "    return image.GetPointData()\n"
        "assert check('v', (5, 4, 3), (-0.75, 2, 1e-3 / 6), (0.5, 0.1, 1e-3 / 3)).GetVectors()\n"
        "check('face', (5, 3, 4), (-0.75, 2.05, 0), (0.5, 0.1, 1e-3 / 3))\n"
        "check('wall', (5, 1, 3), (-0.75, 0, 1e-3 / 6), (0.5, 1, 1e-3 / 3))\n"
        "species = check('c', (5, 4, 1), (-0.75, 2, 0), (0.5, 0.1, 1)).GetArray(0)\n"
        "assert [species.GetComponentName(i) for i in (0, 1)] == ['NO', 'O3']\n"
        "image, _ = read('θ.vti')\n"
        "at_points = [np.dot(image.GetPoint(i), (1, 10, 1e5)) for i in range(60)]\n"
        "assert np.allclose(vtk_to_numpy(image.GetPointData().GetScalars()), at_points, 1e-14)\n");
}
END_TEST

START_TEST(a_series_has_a_collection_whose_times_grow) {
    expect_shell_status(0, "mkdir out; sed 's/t += 0.25//' " RAMP " >timeless.stencil");
    EXPECT_STATUS(0, "run", RAMP, QUICKLY, "--every=4", "--save", "u=out/<é&\">_{step}.vti");
    EXPECT_STATUS(0, "run", "timeless.stencil", QUICKLY, "--every=4", "--save", "u={step}.vti");
    run_numpy(VTK_READER
              "import os, xml.etree.ElementTree as xml\n"
              "for path, times in ('out/<é&\">.pvd', [1, 2, 2.5]), ('series.pvd', [4, 8, 10]):\n"
              "    frames = xml.parse(path).findall('Collection/DataSet')\n"
              "    assert [float(frame.get('timestep')) for frame in frames] == times\n"
              "    for frame, step, time in zip(frames, [4, 8, 10], times):\n"
              "        image, u = read(os.path.join(os.path.dirname(path), frame.get('file')))\n"
              "        assert u[3, 1] == 31 + step\n"
              "        assert image.GetFieldData().GetArray('TimeValue').GetValue(0) == time\n");
    EXPECT_ERROR(2, "'u.pvd' would be written twice", "run", RAMP, "--save", "u=u_{step}.vti",
                 "--save", "doubled=u-{step}.vti");
    EXPECT_ERROR(2, "UTF-8", "run", RAMP, "--save", "u=\xe9{step}.vti");
}
END_TEST

Suite *vtk_suite(void) {
    TCase *tests = command_case_create("vtk");
    tcase_add_test(tests, vtk_reads_back_the_values_origin_spacing_and_components);
    tcase_add_test(tests, a_series_has_a_collection_whose_times_grow);
    Suite *suite = suite_create("vtk");
    suite_add_tcase(suite, tests);
    return suite;
}
