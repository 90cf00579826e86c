#include "formats/native_writer.h"

#include "formats/native/encoder.h"

namespace dwell {

NativeWriter::NativeWriter(Descriptor file, std::string path)
    : file_(std::move(file)),
      path_(std::move(path)),
      encoder_(
          std::make_unique<native::Encoder>([this](std::string_view bytes) { write_all(file_.get(), bytes, path_); })) {
}

NativeWriter::~NativeWriter() = default;

void NativeWriter::append(const Profile& profile) { encoder_->append(profile); }

void NativeWriter::restart_stacks() { encoder_->restart_stacks(); }

void NativeWriter::finish(const Profile& profile, const std::vector<Replacement>& replacements) {
  encoder_->finish(profile, replacements);
}

}  // namespace dwell
