// Cross-entropy's work on rows of logits. lines.cuh has how it is divided.
//
// entropy_rows folds each chosen row, and leaves its term for the mean and its
// exponentials for the gradient, which so reads the logits once and folds nothing.
// A row that does not count is not read.
#include "autograd/internal/loss/task.cuh"
#include "internal/ops/lines/exponentials.cuh"
#include "internal/ops/lines/lines.cuh"

struct EntropyArgs {
  Task task;
  Lines lines;
  Choice choice;
  void* exponentials;  // of each row
  void* terms;         // of each chosen row
  const void* seed;
};
SAME_LAYOUT(entropyArgs, EntropyArgs);

template <class T, Access kAccess> DEVICE void rows(const EntropyArgs& a) {
  using F = Compute<T>;
  eachLine<T, kAccess, 1, false>(a.lines, [&](auto& walk) {
    Chosen<F> c(a.task, a.choice, walk.line);
    Exponentials<T> e[1];
    walk.open(c.row, c.weight != 0);
    if (!walk.fold(e) || !walk.leads()) return;
    if (a.exponentials && c.weight != 0) static_cast<Exponentials<T>*>(a.exponentials)[c.row] = e[0];
    const F mass = c.admit(a.task, a.choice, true);
    static_cast<Term<F>*>(a.terms)[walk.line] = {c.weight != 0 ? log(e[0].sum) - (walk.element(c.label) - e[0].top) : 0, mass};
  });
}

template <class T, Access kAccess> DEVICE void gradient(const EntropyArgs& a) {
  using F = Compute<T>;
  const Task& t = a.task;
  eachLine<T, kAccess, 1, true>(a.lines, [&](auto& walk) {
    const int64_t row = walk.line;
    F weight = walk.present() ? t.weightInGradient<F>(row) : 0;
    const i32 label = weight != 0 ? t.labels[row] : -1;
    const Exponentials<T> e = weight != 0 ? static_cast<const Exponentials<T>*>(a.exponentials)[row] : Exponentials<T>();
    const double mass = *t.mass;
    const T seed = *static_cast<const T*>(a.seed);
    walk.open(row, weight != 0);
    walk.fetch();
    weight = label >= 0 && label < t.classes && F(mass) != 0 ? weight * t.classWeights[label] : 0;  // The loss has reported a bad label.
    const F scale = widen(seed) * weight / F(mass), share = 1 / e.sum;
    walk.map([&](int, const F(&x)[1], uint32_t j) { return weight != 0 ? scale * (e.of(x[0]) * share - (j == uint32_t(label))) : 0; });
  });
}

#define KERNELS(variant, access, T)                                                         \
  KERNEL(entropy_rows_##variant, EntropyArgs, kMostThreads, 1) { rows<T, access>(args); } \
  KERNEL(entropy_grad_##variant, EntropyArgs, kMostThreads, 1) { gradient<T, access>(args); }
ROW_VARIANTS(KERNELS)
