// optim_step: one step of an optimiser for up to kSlotsPerLaunch parameters, in one launch.
// optim_norm: the norm of their gradients, for a step that clips by it or looks for overflow.
//
// Block:  kTile consecutive elements of one parameter, which it finds by search.
// Thread: every kThreads-th of those.
//
// Every block of a step reads the step count, so the last one to have done so
// advances it. Every block of a norm stores its sum, and the last one to finish
// adds them in a fixed order, so results repeat bit for bit.
//
// Bound by memory on large parameters, and by the launch on small ones.
#include "internal/kernel/arrival.cuh"
#include "internal/kernel/shuffle.cuh"
#include "optim/cuda.go.cuh"
#include "optim/optimizer.go.cuh"

constexpr int kEach = kTile / kThreads;
constexpr double kPi = 3.141592653589793;

struct Slot {
  void* value;
  const void* grad;
  void* state;  // those that apply of the master weights, the first moments and the second
  int64_t size;
  int64_t firstBlock;
  double decay;
};

struct StepArgs {
  int64_t rule;
  double momentum, beta1, beta2, epsilon;
  int64_t warmup, decayEvery, cosine;
  double decayBy, cosineFloor;
  double clipNorm, clipValue;
  const double* rate;
  i32* steps;
  double* sums;           // the norm, then a sum of squares for each block; null without clipNorm and boost
  unsigned* finished;     // null unless this launch is the last of its kind in the step
  const i32* unspent;     // for each parameter whether it has a gradient, then how many have; null for all
  i32* idle;              // for each parameter, the steps that it had no gradient for
  float* boost;           // of the loss scale; null if there is none
  struct {
    float rise, fall, least, most;
  } control;              // of the boost
  int64_t params;
  int64_t earlierParams, earlierBlocks;  // of the launches before it
  int64_t used;
  Slot slots[kSlotsPerLaunch];
};
SAME_LAYOUT(stepArgs, StepArgs);

DEVICE const Slot& findSlot(const StepArgs& a) {
  int index = 0;
  while (index + 1 < a.used && a.slots[index + 1].firstBlock <= blockIdx.x) index++;
  return a.slots[index];
}

DEVICE int64_t paramOf(const StepArgs& a, const Slot& slot) { return a.earlierParams + (&slot - a.slots); }

DEVICE bool hasGradient(const StepArgs& a, const Slot& slot) { return !a.unspent || a.unspent[paramOf(a, slot)]; }

DEVICE int64_t firstElement(const Slot& slot) { return (blockIdx.x - slot.firstBlock) * kTile + threadIdx.x; }

template <class T> DEVICE void gradientNorm(const StepArgs& a) {
  const Slot& slot = findSlot(a);
  const int64_t start = firstElement(slot);
  const int64_t size = hasGradient(a, slot) ? slot.size : 0;
  double sum = 0;
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    if (const int64_t i = start + k * kThreads; i < size) {
      const double g = widen(static_cast<const T*>(slot.grad)[i]);
      sum += g * g;
    }
  }
  blockSum<kThreads>(sum);

  volatile double* sums = a.sums + 1;  // volatile, since other blocks write them
  if (threadIdx.x == 0) sums[a.earlierBlocks + blockIdx.x] = sum;
  if (!blockArrivesLast<Writers::kFirstThread>(a.finished, gridDim.x - 1)) return;
  sum = 0;
  for (int64_t block = threadIdx.x; block < a.earlierBlocks + gridDim.x; block += kThreads) sum += sums[block];
  blockSum<kThreads>(sum);
  if (threadIdx.x == 0) a.sums[0] = sqrt(sum);
}

DEVICE double power(double base, unsigned n) {
  double product = 1;
#pragma unroll 1
  for (; n > 0; n /= 2, base *= base) {
    if (n % 2) product *= base;
  }
  return product;
}

// scheduled is Schedule.Factor on the device.
DEVICE double scheduled(const StepArgs& a, int steps) {
  const int warmup = a.warmup, every = a.decayEvery, cosine = a.cosine;
  const int since = steps > warmup ? steps - warmup : 0;
  double factor = warmup > 0 && steps < warmup ? (steps + 1.0) / warmup : 1.0;
  if (every > 0) factor *= power(a.decayBy, since / every);
  if (cosine > 0) {
    const double wave = since < cosine ? cos(kPi * since / cosine) : -1.0;
    factor *= a.cosineFloor + (1 - a.cosineFloor) * (1 + wave) / 2;
  }
  return factor;
}

// count records a step, after every block has read what it changes.
DEVICE void count(const StepArgs& a, i32 done, bool overflowed) {
  const int64_t updated = a.unspent ? a.unspent[a.params] : a.params;
  if (updated == 0) return;
  if (a.boost) {
    *a.boost = overflowed ? fmaxf(floorf(*a.boost) - a.control.fall, a.control.least) : fminf(*a.boost + a.control.rise, a.control.most);
  }
  if (overflowed || done == INT32_MAX) return;
  *a.steps = done + 1;
#pragma unroll 1
  for (int64_t param = 0; updated < a.params && param < a.params; param++) a.idle[param] += !a.unspent[param];
}

template <class T> DEVICE void step(const StepArgs& a) {
  using F = Compute<T>;
  constexpr bool kHasMaster = sizeof(T) < sizeof(F);
  const Slot& slot = findSlot(a);
  const int rule = a.rule;

  __shared__ F stride, root;  // the rate and the second moment's scale, corrected for bias
  __shared__ F scale, keep;   // of the gradient, and of the weight
  __shared__ bool skipped;
  if (threadIdx.x == 0) {
    const i32 done = *a.steps, own = max(done - a.idle[paramOf(a, slot)], 0);
    const bool overflowed = a.boost && !isfinite(a.sums[0]) && *a.boost > a.control.least;
    skipped = overflowed || !hasGradient(a, slot);
    const double rate = *a.rate * scheduled(a, done);
    stride = rate / (1 - power(a.beta1, own + 1u));
    root = sqrt(1 - power(a.beta2, own + 1u));
    keep = rule == kAdamW ? 1 - rate * slot.decay : 1.0;
    const double ratio = a.clipNorm > 0 ? a.clipNorm / (a.sums[0] + 1e-6) : 1.0;
    scale = ratio > 1 ? 1.0 : ratio;  // unlike fmin, it keeps a NaN
    if (threadArrivesLast(a.finished, gridDim.x - 1)) count(a, done, overflowed);
  }
  __syncthreads();
  if (skipped) return;

  T* __restrict__ value = static_cast<T*>(slot.value);
  const T* __restrict__ grad = static_cast<const T*>(slot.grad);
  F* __restrict__ master = static_cast<F*>(slot.state);
  F* __restrict__ first = static_cast<F*>(slot.state) + (kHasMaster ? slot.size : 0);
  F* __restrict__ second = first + slot.size;
  const F decay = rule == kAdamW ? 0.0 : slot.decay, bound = a.clipValue, epsilon = a.epsilon, momentum = a.momentum;
  const F beta1 = a.beta1, beta2 = a.beta2, rest1 = 1 - a.beta1, rest2 = 1 - a.beta2;

  // All loads come before the first store, so that they are in flight together.
  const int64_t start = firstElement(slot);
  F ws[kEach] = {}, gs[kEach] = {}, ms[kEach] = {}, vs[kEach] = {}, exact[kEach] = {};
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    if (const int64_t i = start + k * kThreads; i < slot.size) {
      ws[k] = widen(value[i]);
      gs[k] = widen(grad[i]);
      if (kHasMaster) exact[k] = master[i];
      if (rule != kPlainSGD) ms[k] = first[i];
      if (rule >= kAdam) vs[k] = second[i];
    }
  }
#pragma unroll
  for (int k = 0; k < kEach; k++) {
    const int64_t i = start + k * kThreads;
    if (i >= slot.size) break;
    // A master weight holds only while it rounds to the parameter.
    F w = kHasMaster && widen(narrow<T>(exact[k])) == ws[k] ? exact[k] : ws[k];
    F g = gs[k] * scale;
    if (bound > 0) g = g > bound ? bound : g < -bound ? -bound : g;
    if (decay != 0) g += decay * w;
    if (rule >= kAdam) {
      const F m = first[i] = beta1 * ms[k] + rest1 * g;
      const F v = second[i] = beta2 * vs[k] + rest2 * g * g;
      w = keep * w - stride * m / (sqrt(v) / root + epsilon);
    } else {
      if (rule != kPlainSGD) {
        const F m = first[i] = momentum * ms[k] + g;
        g = rule == kNesterovSGD ? g + momentum * m : m;
      }
      w -= stride * g;
    }
    if (kHasMaster) master[i] = w;
    value[i] = narrow<T>(w);
  }
}

#define OPTIMISERS(T)                                                       \
  KERNEL(optim_norm_##T, StepArgs, kThreads, 1) { gradientNorm<T>(args); } \
  KERNEL(optim_step_##T, StepArgs, kThreads, 1) { step<T>(args); }
FOR_EACH_FLOAT(OPTIMISERS)
