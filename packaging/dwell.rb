# The Homebrew formula. install_formula.sh puts the path of the checkout in `head`.
class Dwell < Formula
  desc "Profiler for native programs, with OCaml first-class"
  license "MIT"
  head "file://CHECKOUT", using: :git, branch: "main"

  depends_on "cli11" => :build
  depends_on "cmake" => :build
  depends_on "esbuild" => :build
  depends_on "llvm@19" => :build
  depends_on "pkgconf" => :build
  depends_on "protozero" => :build
  depends_on "robin-map" => :build
  depends_on "fmt"
  depends_on "libdeflate"
  depends_on macos: :ventura
  depends_on "re2"
  depends_on "simdjson"
  depends_on "xz"
  depends_on "zstd"

  uses_from_macos "curl"
  uses_from_macos "expat"
  uses_from_macos "ncurses"
  uses_from_macos "zlib"

  def install
    system "cmake", "-S", ".", "-B", "build", "-DLLVM_DIR=#{Formula["llvm@19"].opt_lib}/cmake/llvm", *std_cmake_args
    system "cmake", "--build", "build"
    system "cmake", "--install", "build"
  end

  test do
    (testpath/"spin.c").write <<~C
      #include <time.h>
      __attribute__((noinline)) void spin(void) {
        while (clock() < CLOCKS_PER_SEC / 2) continue;
      }
      int main(void) { spin(); }
    C
    system ENV.cc, "spin.c", "-o", "spin"
    system bin/"dwell", "record", "-o", "spin.dwell", "--", "./spin"
    assert_match "main;spin", shell_output("#{bin}/dwell export spin.dwell --format folded")
  end
end
