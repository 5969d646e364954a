// Times plain Catmull-Clark in OpenSubdiv, one thread, with the topology ready.
// Usage: opensubdiv stencils|refiner LEVELS < cage   (vertex and face counts, vertices, sized faces)
// Prints the vertex count and the median milliseconds.
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/stencilTableFactory.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

using namespace OpenSubdiv;

struct Point {
    float x, y, z;
    void Clear(void* = nullptr) { x = y = z = 0; }
    void AddWithWeight(Point const& p, float w) { x += w * p.x, y += w * p.y, z += w * p.z; }
};

template <class Work> double median_ms(Work work) {
    std::vector<double> times;
    for (int k = 0; k < 41; ++k) {
        auto start = std::chrono::steady_clock::now();
        work();
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main(int, char** arguments) {
    int levels = std::stoi(arguments[2]);
    Far::TopologyDescriptor cage;
    std::cin >> cage.numVertices >> cage.numFaces;
    std::vector<Point> points(cage.numVertices);
    for (Point& p : points) std::cin >> p.x >> p.y >> p.z;
    std::vector<int> sizes(cage.numFaces), corners;
    for (int& size : sizes) {
        std::cin >> size;
        for (int k = 0; k < size; ++k) std::cin >> corners.emplace_back();
    }
    cage.numVertsPerFace = sizes.data();
    cage.vertIndicesPerFace = corners.data();

    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    Far::TopologyRefiner* refiner = Factory::Create(cage, Factory::Options(Sdc::SCHEME_CATMARK));
    refiner->RefineUniform(Far::TopologyRefiner::UniformOptions(levels));
    points.resize(refiner->GetNumVerticesTotal());

    double ms;
    if (std::string(arguments[1]) == "stencils") {
        Far::StencilTableFactory::Options options;
        options.generateIntermediateLevels = false;
        options.generateOffsets = true;
        Far::StencilTable const* table = Far::StencilTableFactory::Create(*refiner, options);
        std::vector<Point> result(table->GetNumStencils());
        Point const* from = points.data();
        Point* to = result.data();
        ms = median_ms([&] { table->UpdateValues(from, to); });
        std::cerr << result.back().x;  // so that the work cannot be optimised away
    } else {
        Far::PrimvarRefiner primvars(*refiner);
        ms = median_ms([&] {
            Point* from = points.data();
            for (int level = 1; level <= levels; ++level) {
                Point* to = from + refiner->GetLevel(level - 1).GetNumVertices();
                primvars.Interpolate(level, from, to);
                from = to;
            }
        });
        std::cerr << points.back().x;
    }
    std::cout << refiner->GetLevel(levels).GetNumVertices() << " " << ms << "\n";
}
