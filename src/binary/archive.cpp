#include "binary/archive.h"

#include <llvm/Object/Archive.h>

#include "binary/llvm_errors.h"

namespace dwell {

bool looks_like_archive(std::string_view bytes) {
  return bytes.starts_with(llvm::object::ArchiveMagic) || bytes.starts_with(llvm::object::ThinArchiveMagic);
}

std::vector<ArchiveMember> archive_members(const SharedBytes& file, const std::string& path) {
  const auto archive = or_fail(llvm::object::Archive::create(llvm::MemoryBufferRef(file.bytes, path)));
  std::vector<ArchiveMember> members;
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : archive->children(error)) {
    members.push_back(
        {or_fail(child.getName()).str(),
         archive->isThin() ? SharedBytes::map(or_fail(child.getFullName())) : file.part(or_fail(child.getBuffer())),
         static_cast<uint64_t>(or_empty(child.getLastModified()).time_since_epoch().count())});
  }
  if (error) fail("it is damaged: {}", llvm::toString(std::move(error)));
  return members;
}

}  // namespace dwell
