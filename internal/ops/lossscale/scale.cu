// loss_scale: lowers *scale to the power of two that suits a loss. It is one thread, and
// does what Choose does on the CPU.
#include "internal/kernel/common.cuh"
#include "internal/ops/lossscale/lossscale.go.cuh"

struct ScaleArgs {
  float* scale;
  const float* loss;
  const float* boost;  // or null
  float bound, mostLoss, leastLoss;
};
SAME_LAYOUT(scaleArgs, ScaleArgs);

KERNEL(loss_scale, ScaleArgs, 1, 1) {
  const float size = fmaxf(fabsf(*args.loss), args.leastLoss);
  int doublings = ilogbf(fmaxf(fminf(args.bound, args.mostLoss / size), 1));
  if (args.boost) doublings += int(floorf(*args.boost));
  *args.scale = fminf(*args.scale, ldexpf(1, max(doublings, 0)));
}
