#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/cloud/cad_model.hpp"

namespace sheetlight::cli {
namespace {

class Nominals : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("model", "MODEL.step", path_, "A STEP file").required();
  }

  Outcome run(Context& context) override {
    const std::shared_ptr<const CadModel> model = read_cad_model(path_, context.progress());
    if (model->lost_faces > 0)
      context.warn(fmt::format("{} of the model's faces could not be read", model->lost_faces));
    Json features = Json::array();
    std::string text;
    for (const DrawnFeature& feature : model->features) {
      const Eigen::Vector3d centre = (feature.from_mm + feature.to_mm) / 2;
      const Eigen::Vector3d axis = feature.to_mm - feature.from_mm;
      const std::string_view type = feature.is_sphere ? "sphere" : "cylinder";
      Json json = Json::object({{"type", type},
                                {"hollow", feature.is_hollow},
                                {"radius_mm", feature.radius_mm},
                                {"diameter_mm", 2 * feature.radius_mm},
                                {"centre_mm", Json::array_of(centre)}});
      if (!feature.is_sphere)
        json.set("axis", Json::array_of(Eigen::Vector3d(axis.normalized()))).set("length_mm", axis.norm());
      features.push(json);
      text += fmt::format("{:<6} {:<8}  radius {:9.4f}  diameter {:9.4f}  at {:.3f}, {:.3f}, {:.3f}\n",
                          feature.is_hollow ? "hollow" : "solid", type, feature.radius_mm,
                          2 * feature.radius_mm, centre.x(), centre.y(), centre.z());
    }
    return {Json::object({{"features", features}}),
            text.empty() ? "The model has no cylinders or spheres" : text};
  }

 private:
  Path path_;
};

const Registration<Nominals> kNominals("nominals",
                                       "List the holes, bosses, radii and balls that a STEP model has");

}  // namespace
}  // namespace sheetlight::cli
