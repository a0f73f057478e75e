#include <array>
#include <iostream>
#include <memory>

#include <pixlane.h>

int main() {
    std::array<uint8_t, 2> before{{10, 20}}, after{};
    pxl_desc desc{};
    desc.format = PXL_FORMAT_GRAY;
    desc.width = 2;
    desc.height = 1;
    pxl_frame input{}, output{};
    pxl_pipeline *created = nullptr;
    if (pxl_frame_wrap(&input, &desc, before.data(), 0, 0, nullptr) != PXL_OK ||
        pxl_frame_wrap(&output, &desc, after.data(), 0, 0, nullptr) != PXL_OK ||
        pxl_pipeline_create("hflip,gain=2", &desc, nullptr, &created) != PXL_OK)
        return 1;
    const std::unique_ptr<pxl_pipeline, void (*)(pxl_pipeline *)> pipeline(created,
                                                                           pxl_pipeline_destroy);
    if (pxl_pipeline_run(pipeline.get(), &input, &output) != PXL_OK)
        return 1;
    std::cout << +after[0] << ' ' << +after[1] << '\n';
}
