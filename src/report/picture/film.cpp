#include "report/picture/film.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/io/output_file.hpp"
#include "process/interrupts.hpp"
#include "process/process.hpp"
#include "report/picture/svg.hpp"

namespace restep {

namespace {

class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) break_run("can't make a temporary folder; set TMPDIR");
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string file(std::size_t number, const std::string& ending) const {
    return fmt::format("{}/{}{}", path_, number, ending);
  }

 private:
  std::string path_ = join_path(temporary_folder(), "restep-film-XXXXXX");
};

Strings encoder_arguments(const std::string& ending) {
  // A few flat colours with no dithering keep a GIF small. H.264 needs an even size.
  if (ending == ".gif")
    return {
        "-vf",
        "split[a][b];[a]palettegen=max_colors=32:stats_mode=full[p];[b][p]paletteuse=dither=none:diff_mode=rectangle",
        "0.gif"};
  if (ending == ".mp4")
    return {"-vf",  "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white", "-pix_fmt", "yuv420p", "-movflags", "+faststart",
            "0.mp4"};
  return {"-pix_fmt", "rgb24", "-start_number", "0", "%d.png"};
}

}  // namespace

void require_ffmpeg(const std::string& path) {
  if (!is_on_path("ffmpeg"))
    refuse_file(path,
                "this format needs ffmpeg; install it with `sudo apt install ffmpeg`, or write an .svg or an .html");
}

void write_film(const std::string& path, const Recording& recording, const Recording* expected,
                const PictureOptions& options, std::optional<double> fps) {
  const DeferredInterrupts interrupts;  // So that the folder is removed.
  const std::string ending = extension_of(path);
  const bool is_series = ending == ".png" && path.find("{frame}") != std::string::npos;
  const double rate = recording.play().info().rate;
  // A GIF counts its delays in hundredths of a second, and browsers play a delay of 1 as 10.
  const double most_fps = ending == ".gif" ? std::min(fps.value_or(20), 50.0) : fps.value_or(rate);
  const ScratchFolder folder;
  std::vector<FrameNumber> frames;
  const auto wants = [&](FrameNumber frame) {
    if (was_interrupted() || (ending == ".png" && !is_series)) return frame == recording.last_frame();
    return frames.empty() ||
           static_cast<double>(frame - frames[0]) * most_fps / rate > static_cast<double>(frames.size()) - 1e-6;
  };
  draw_svg_frames(recording, expected, options, wants, [&](FrameNumber frame, const std::string& svg) {
    write_file(folder.file(frames.size(), ".svg"), svg);
    frames.push_back(frame);
  });
  if (was_interrupted()) return;
  if (frames.empty()) refuse_file(path, "there is nothing to draw");
  const double shown_fps =
      frames.size() > 1 ? rate * static_cast<double>(frames.size() - 1) / static_cast<double>(frames.back() - frames[0])
                        : 1;
  Strings arguments{"ffmpeg", "-v", "error", "-nostdin", "-framerate", shortest(shown_fps), "-i", "%d.svg"};
  for (const std::string& argument : encoder_arguments(ending)) arguments.push_back(argument);
  if (const ProcessResult result = run_tool(arguments, folder.path()); !result.failure.empty())
    break_run("can't write {}: ffmpeg {}. It must be able to read SVG, as Debian's can", path, result.failure);
  for (std::size_t i = 0; i < (is_series ? frames.size() : 1); ++i) {
    const std::string number = std::to_string(frames[i]);
    write_file(is_series ? replace_all(path, "{frame}", number) : path, read_file(folder.file(i, ending), SIZE_MAX));
  }
}

}  // namespace restep
