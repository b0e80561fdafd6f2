#pragma once

#include <cstdint>
#include <vector>

#include "report/dump/array_archive.hpp"
#include "trace/stream.hpp"

namespace restep {

// The outlines and the joints of an .npz. An outline that changes in mid-run is listed again, with that frame.
class NpzScenery {
 public:
  void add(const Frame& frame, const EntityTable& entities) {
    for (const EntityInfo& entity : frame.entities) {
      if (entity.kind == Kind::joint && !entity.outlines.empty() && entity.id > last_joint_)
        add_joint(entity, frame.number, entities);
      if (entity.kind != Kind::collider && entity.kind != Kind::character) continue;
      for (const Outline& outline : entity.outlines) {
        colliders_.push_back(entity.name);
        bodies_.push_back(entity.kind == Kind::collider ? entities[entity.body].name : entity.name);
        forms_.push_back(word(outline.form));
        radii_.push_back(static_cast<float>(outline.radius));
        frames_.push_back(frame.number);
        append(outline.points, points_);
        starts_.push_back(std::ssize(points_) / 2);
      }
    }
  }

  void write(ArrayArchive& archive) const {
    archive.add_texts("outline_colliders", colliders_);
    archive.add_texts("outline_bodies", bodies_);
    archive.add_texts("outline_forms", forms_);
    archive.add_numbers("outline_radii", radii_);
    archive.add_numbers("outline_frames", frames_);
    archive.add_numbers("outline_starts", starts_);
    archive.add_matrix("outline_points", points_, 2);
    archive.add_texts("joint_names", joints_);
    archive.add_texts("joint_types", types_);
    archive.add_texts("joint_a", firsts_);
    archive.add_texts("joint_b", seconds_);
    archive.add_numbers("joint_frames", joint_frames_);
    archive.add_matrix("joint_anchors", anchors_, 4);
  }

 private:
  static void append(const Points& points, std::vector<float>& numbers) {
    for (const Vec& point : points)
      numbers.insert(numbers.end(), {static_cast<float>(point.x), static_cast<float>(point.y)});
  }

  void add_joint(const EntityInfo& joint, FrameNumber frame, const EntityTable& entities) {
    last_joint_ = joint.id;
    joints_.push_back(joint.name);
    types_.push_back(joint.detail);
    firsts_.push_back(entities[joint.body].name);
    seconds_.push_back(entities[joint.other].name);
    joint_frames_.push_back(frame);
    append({joint.outlines[0].points.front(), joint.outlines[0].points.back()}, anchors_);
  }

  Strings colliders_, bodies_, forms_;
  std::vector<float> radii_, points_;
  std::vector<std::int64_t> frames_, starts_{0};
  Strings joints_, types_, firsts_, seconds_;
  std::vector<std::int64_t> joint_frames_;
  std::vector<float> anchors_;
  Id last_joint_ = no_id;
};

}  // namespace restep
