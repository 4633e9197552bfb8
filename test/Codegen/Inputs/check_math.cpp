// check_math LIBRARY STRIDE [NAME...] runs the kernels of math_kernels.py on
// special values and on every STRIDE-th bit pattern of 32 bits. It fails if a
// result is more than 4 ulp off, or if scalars and vectors differ in any bit.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <limits>
#include <string>
#include <vector>

template <typename T>
struct Checker {
  static constexpr bool isSingle = sizeof(T) == 4;
  using Wide = std::conditional_t<isSingle, double, long double>;
  using Limits = std::numeric_limits<T>;
  using Kernel = void(const T *, const T *, T *, int64_t);
  static constexpr size_t batch = 48 * 64;

  void *library;
  std::string name;
  double worst = 0;

  double getUlps(T got, Wide want) const {
    T rounded = want;
    if (std::isnan(want) || std::isnan(got))
      return std::isnan(want) == std::isnan(got) ? 0 : INFINITY;
    if (std::signbit(got) != std::signbit(rounded))
      return INFINITY;
    if (std::isinf(rounded) || std::isinf(got) || want == 0)
      return got == rounded ? 0 : INFINITY;
    int exponent = std::max(std::ilogb(want), Limits::min_exponent - 1);
    return std::ldexp(std::abs(got - want), Limits::digits - 1 - exponent);
  }

  bool check(std::vector<T> x, std::vector<T> y) {
    x.resize(batch, 1);
    y.resize(batch, 1);
    std::string type = isSingle ? "_f32_" : "_f64_";
    std::vector<T> scalar(batch), vector(batch);
    auto apply = [&](const char *lanes, std::vector<T> &out) {
      reinterpret_cast<Kernel *>(dlsym(library, (name + type + lanes).c_str()))(
          x.data(), y.data(), out.data(), batch);
    };
    apply("0", scalar);
    for (const char *lanes : {"3", "16"}) {
      apply(lanes, vector);
      for (size_t i = 0; i < batch; ++i)
        if (std::isnan(scalar[i])
                ? !std::isnan(vector[i])
                : scalar[i] != vector[i] ||
                      std::signbit(scalar[i]) != std::signbit(vector[i]))
          return complain(x[i], y[i], vector[i], "differs between lanes");
    }
    std::string inLibm =
        (name == "powf" ? "pow" : name) + (isSingle ? "" : "l");
    auto *exact = reinterpret_cast<Wide (*)(Wide, Wide)>(
        dlsym(RTLD_DEFAULT, inLibm.c_str()));
    for (size_t i = 0; i < batch; ++i) {
      worst = std::max(worst, getUlps(scalar[i], exact(x[i], y[i])));
      if (worst > 4)
        return complain(x[i], y[i], scalar[i], "is more than 4 ulp off");
    }
    return true;
  }

  bool complain(double x, double y, double got, const char *why) const {
    std::printf("%s(%a, %a) = %a %s\n", name.c_str(), x, y, got, why);
    return false;
  }

  bool run(uint64_t stride) {
    std::vector<T> special{Limits::quiet_NaN()};
    for (T value : {T(0), Limits::denorm_min(), Limits::min(), T(0.5), T(1),
                    T(2), T(3), T(88.72283), T(88.72284), T(103.9), T(104),
                    T(176), Limits::max(), Limits::infinity()})
      special.insert(special.end(), {value, -value});
    std::vector<T> x, y;
    for (T first : special) {
      x.insert(x.end(), special.size(), first);
      y.insert(y.end(), special.begin(), special.end());
    }
    if (!check(x, y))
      return false;
    for (uint64_t bits = 0; bits >> 32 == 0;) {
      x.clear();
      y.clear();
      for (; x.size() < batch && bits >> 32 == 0; bits += stride) {
        // For doubles, the factor fills the low bits.
        x.push_back(std::bit_cast<float>(uint32_t(bits)) * T(1 + 1e-9 / 3));
        y.push_back(T(bits % 1021) / 128 - 4);
      }
      if (!check(x, y))
        return false;
    }
    std::printf("%s f%zu: %.2f ulp\n", name.c_str(), 8 * sizeof(T), worst);
    return true;
  }
};

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library)
    return std::puts(dlerror()), 1;
  uint64_t stride = std::stoull(argv[2]);
  bool passed = true;
  for (int index = 3; index < argc; ++index) {
    passed &= Checker<float>{library, argv[index]}.run(stride);
    passed &= Checker<double>{library, argv[index]}.run(
        std::max<uint64_t>(stride, 100003));
  }
  return !passed;
}
