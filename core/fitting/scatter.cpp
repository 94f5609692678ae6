#include "core/fitting/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/fitting/tools.hpp"

namespace sheetlight::fitting {
namespace {

struct NoiseBlock {
  Figure::Step gradients = Figure::Step::Zero();
  double distances_mm = 0;
  double count = 0;
};

FigureScatter single_scatter(const Figure& figure, Places points) {
  const Figure::Step unknowns = figure.unknowns();
  Eigen::Matrix<double, 7, 7> information = Eigen::Matrix<double, 7, 7>::Zero();
  double squares = 0;
  for (const Eigen::Vector3d& point : points) {
    const Figure::Offset offset = figure.offset_of(point);
    for (int row = 0; row < 2; ++row) {
      const Figure::Step gradient = offset.gradient.row(row).transpose().cwiseProduct(unknowns);
      information.noalias() += gradient * gradient.transpose();
    }
    squares += std::pow(figure.distance_mm(point), 2);
  }
  const auto count = static_cast<double>(points.size());
  const double spent = figure.element == Element::Line     ? 2
                       : figure.element == Element::Circle ? 3
                                                           : unknowns.sum();
  return {inverse_where_known(information) * squares / std::max(count - spent, 1.0),
          std::sqrt(squares / std::max(count, 1.0)), std::max(count, 1.0)};
}

}  // namespace

double FigureScatter::rms_sigma_mm() const { return rms_mm / std::sqrt(2 * independent_points); }

double FigureScatter::form_sigma_mm() const {
  constexpr double kOfQuantiles = 11.3;  // two at 0.15% of a normal distribution, over the root of the count
  constexpr double kOfRange = 0.6;       // of up to a few hundred points, none of which is left out
  constexpr double kLooserTie = 1.6;     // neighbours share their extremes less than their mean
  return rms_mm * std::min(kOfQuantiles / std::sqrt(kLooserTie * independent_points), kOfRange);
}

FigureScatter scatter_of(const Figure& figure, Places inliers) {
  constexpr double kPointsInBlock = 100;  // ten across, which is several grains of speckle
  constexpr double kFewestBlocks = 30;
  constexpr double kFewestInBlock = 9;
  constexpr std::size_t kSpreadPoints = 2000;
  const auto count = static_cast<double>(inliers.size());
  if (count < kFewestBlocks * kFewestInBlock || figure.element < Element::Plane)
    return single_scatter(figure, inliers);
  PointList sample;
  for (const std::uint32_t i : spread_indices(inliers.size(), kSpreadPoints))
    sample.emplace_back((inliers[i] - figure.point_mm).cast<float>());
  const double block_mm =
      std::sqrt(spread_of(sample).area() * std::min(kPointsInBlock / count, 1 / kFewestBlocks));
  if (!(block_mm > 0)) return single_scatter(figure, inliers);

  std::unordered_map<std::int64_t, NoiseBlock> blocks;
  auto last = blocks.end();  // a scan's next point mostly lies in the same block
  double squares = 0;
  for (const Eigen::Vector3d& point : inliers) {
    const Figure::Offset offset = figure.offset_of(point);
    // By its foot, so that its own noise does not choose its block.
    const Eigen::Vector3d foot =
        figure.local(point) + offset.gradient.row(0).head<3>().transpose() * offset.distance_mm[0];
    if (const std::int64_t cell = cell_of(foot, block_mm); last == blocks.end() || last->first != cell)
      last = blocks.try_emplace(cell).first;
    NoiseBlock& block = last->second;
    block.gradients += offset.gradient.row(0).transpose();
    block.distances_mm += offset.distance_mm[0];
    ++block.count;
    squares += offset.distance_mm[0] * offset.distance_mm[0];
  }
  Eigen::Matrix<double, 7, 7> information = Eigen::Matrix<double, 7, 7>::Zero();
  Eigen::Matrix<double, 7, 7> pulls = information;
  double sums_mm2 = 0;
  for (const auto& [cell, block] : blocks) {
    const Figure::Step gradient = block.gradients.cwiseProduct(figure.unknowns());
    information.noalias() += gradient * gradient.transpose() / block.count;
    NoiseBlock around;
    for (const std::int64_t neighbour : cells_around(cell)) {
      const auto other = blocks.find(neighbour);
      if (neighbour == cell || other == blocks.end()) continue;
      around.distances_mm += other->second.distances_mm;
      around.count += other->second.count;
    }
    double off_mm = block.distances_mm / block.count;
    if (around.count > 0)
      off_mm = (off_mm - around.distances_mm / around.count) / std::sqrt(1 + block.count / around.count);
    pulls.noalias() += gradient * gradient.transpose() * off_mm * off_mm;
    sums_mm2 += std::pow(block.count * off_mm, 2);
  }
  const Eigen::Matrix<double, 7, 7> inverse = inverse_where_known(information);
  return {inverse * pulls * inverse, std::sqrt(squares / count),
          sums_mm2 > squares ? count * squares / sums_mm2 : count};
}

}  // namespace sheetlight::fitting
