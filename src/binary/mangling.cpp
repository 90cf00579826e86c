#include "binary/mangling.h"

#include <fmt/core.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tuple>
#include <type_traits>
#include "binary/rust_measure.h"

namespace dwell {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

constexpr uint32_t kDeepestName = 256;
constexpr uint64_t kMostNameParts = 1 << 20;

using MallocText = std::unique_ptr<char, decltype(&std::free)>;

template <typename Print>
std::string printed(Print print) {
  itanium::OutputBuffer buffer;
  print(buffer);
  const MallocText owner(buffer.getBuffer(), &std::free);
  return std::string(std::string_view(buffer));
}

// Makes the parser's nodes, leaving out what a programmer does not write. A symbol can refer to its own parts, so its
// text can be exponentially longer: each node is stored after its measure, and a tree past the limits is not printed.
class NameBuilder {
 public:
  void reset() {}
  void* allocateNodeArray(size_t count) { return memory_.Allocate(count * sizeof(Node*), alignof(Node*)); }

  template <typename T, typename... Args>
  Node* makeNode(Args&&... args) {
    if constexpr (std::is_same_v<T, itanium::AbiTagAttr>) {
      return std::get<0>(std::tie(args...));
    } else if constexpr (std::is_same_v<T, itanium::ClosureTypeName>) {
      return lambda(std::get<4>(std::tie(args...)));
    } else if constexpr (std::is_same_v<T, itanium::LocalName>) {
      const auto [function, entity] = std::tie(args...);
      return place<T>(without_parameters(function), entity);
    } else {
      return place<T>(std::forward<Args>(args)...);
    }
  }

  static Node* without_parameters(Node* node) {
    if (node->getKind() != Node::KFunctionEncoding) return node;
    return const_cast<Node*>(static_cast<itanium::FunctionEncoding*>(node)->getName());
  }

  bool too_large = false;

 private:
  struct alignas(16) Measure {
    uint64_t parts = 1;
    uint32_t depth = 1;
  };

  template <typename Part>
  static void include(Measure& whole, const Part& part) {
    if constexpr (std::is_convertible_v<Part, const Node*>) {
      const Node* node = part;
      if (node == nullptr) return;
      const Measure& measure = reinterpret_cast<const Measure*>(node)[-1];
      whole.parts = std::min(whole.parts + measure.parts, kMostNameParts);
      whole.depth = std::max(whole.depth, measure.depth + 1);
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      for (const Node* element : part) include(whole, element);
    } else if constexpr (std::is_same_v<Part, std::string_view>) {
      whole.parts += part.size() / 16;
    }
  }

  template <typename T, typename... Args>
  Node* place(Args&&... args) {
    auto* measure = new (memory_.Allocate(sizeof(Measure) + sizeof(T), alignof(Measure))) Measure;
    (include(*measure, args), ...);
    too_large = too_large || measure->parts >= kMostNameParts || measure->depth > kDeepestName;
    return new (measure + 1) T(std::forward<Args>(args)...);
  }

  // A function's first lambda has no number, and its second has 0.
  Node* lambda(std::string_view number) {
    if (number.empty()) return place<itanium::NameType>("{lambda}");
    const std::string name = fmt::format("{{lambda#{}}}", std::strtoul(std::string(number).c_str(), nullptr, 10) + 2);
    return place<itanium::NameType>(std::string_view(llvm::StringRef(name).copy(memory_)));
  }

  llvm::BumpPtrAllocator memory_;
};

// Every cycle in the grammar passes through one of these rules, so they bound the parser's recursion.
class NameParser : public itanium::AbstractManglingParser<NameParser, NameBuilder> {
  using Base = itanium::AbstractManglingParser<NameParser, NameBuilder>;

  template <typename Rule>
  Node* nested(Rule rule) {
    const itanium::ScopedOverride<uint32_t> deeper(depth_, depth_ + 1);
    return depth_ > kDeepestName ? nullptr : rule();
  }

  uint32_t depth_ = 0;

 public:
  using Base::Base;

  // GCC writes a whole type here, as in std::is_same<A, B>::value, where the ABI wants its parts.
  Node* parseUnresolvedType() { return look() == 'S' && look(1) == 't' ? parseType() : Base::parseUnresolvedType(); }

  Node* parseType() {
    return nested([&] { return Base::parseType(); });
  }
  Node* parseQualifiedType() {
    return nested([&] { return Base::parseQualifiedType(); });
  }
  Node* parseExpr() {
    return nested([&] { return Base::parseExpr(); });
  }
  Node* parseBracedExpr() {
    return nested([&] { return Base::parseBracedExpr(); });
  }
  Node* parseTemplateArg() {
    return nested([&] { return Base::parseTemplateArg(); });
  }
  Node* parseName(NameState* state = nullptr) {
    return nested([&] { return Base::parseName(state); });
  }
  Node* parseEncoding(bool parameters = true) {
    return nested([&] { return Base::parseEncoding(parameters); });
  }
  Node* parseTemplateParamDecl(TemplateParamList* list) {
    return nested([&] { return Base::parseTemplateParamDecl(list); });
  }
};

std::string parameters_of(const itanium::FunctionEncoding& function) {
  const itanium::FunctionEncoding bare(nullptr, nullptr, function.getParams(), nullptr, nullptr, function.getCVQuals(),
                                       function.getRefQual());
  return printed([&](auto& buffer) { bare.printRight(buffer); });
}

}  // namespace

std::optional<CppName> demangle_itanium(std::string_view symbol) {
  NameParser parser(symbol.data(), symbol.data() + symbol.size());
  Node* root = parser.parse();
  if (root == nullptr && !parser.ASTAllocator.too_large) {
    // The name does not need the return type and parameters, which are the likeliest parts to be rejected.
    parser.reset(symbol.data(), symbol.data() + symbol.size());
    root = parser.parse(false);
  }
  if (root == nullptr || parser.ASTAllocator.too_large) return std::nullopt;

  // "non-virtual thunk to", and the like.
  std::string_view role;
  if (root->getKind() == Node::KSpecialName) {
    static_cast<itanium::SpecialName*>(root)->match([&](std::string_view special, const Node* child) {
      role = special;
      root = const_cast<Node*>(child);
    });
  }
  CppName result{printed([&](auto& buffer) {
    buffer += role;
    NameBuilder::without_parameters(root)->print(buffer);
  })};
  if (root->getKind() == Node::KFunctionEncoding) {
    result.parameters = parameters_of(*static_cast<itanium::FunctionEncoding*>(root));
  }
  return result;
}

std::optional<std::string> demangle_rust_v0(std::string_view symbol) {
  if (!is_printable_rust_v0(symbol)) return std::nullopt;
  const MallocText name(llvm::rustDemangle(symbol), &std::free);
  if (!name) return std::nullopt;
  return name.get();
}

std::string utf8_of(uint32_t code_point) {
  std::string text;
  llvm::convertUTF32ToUTF8String(llvm::ArrayRef<llvm::UTF32>(code_point), text);
  return text;
}

}  // namespace dwell
