version: "2"

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, intrange, misspell, nolintlint, revive, unconvert]
  settings:
    depguard:
      # The layers of docs/architecture.md, from the last to the first. Each imports from none that is listed before it.
      rules:
        programs:
          list-mode: lax
          files: ["${config-path}/internal/bench/**", "${config-path}/internal/testing/**", "${config-path}/cmd/**", "${config-path}/examples/**", "!$test"]
          deny: [{pkg: github.com/edgewise-go/edgewise/api}]
        training:
          list-mode: lax
          files: ["${config-path}/internal/recipe/**", "${config-path}/train/**", "!$test"]
          deny: [
            &bench {pkg: github.com/edgewise-go/edgewise/internal/bench},
            &testing {pkg: github.com/edgewise-go/edgewise/internal/testing},
          ]
        models:
          list-mode: lax
          files: ["${config-path}/nn/**", "${config-path}/optim/**", "!$test"]
          deny: [
            &recipe {pkg: github.com/edgewise-go/edgewise/internal/recipe},
            &train {pkg: github.com/edgewise-go/edgewise/train},
            *bench, *testing,
          ]
        # A layer is one that a user could have written. The files left out are no layers: they keep a
        # model's parameters, read and write its files, or hold a request to the memory limit.
        public-layers:
          list-mode: lax
          files: ["${config-path}/nn/**", "!**/nn/{model,sharded,weights,pyg,pytorch,statedict,negatives}.go", "!$test"]
          allow: [github.com/edgewise-go/edgewise/internal/errs] # It only formats errors around those of package handle.
          deny: [{pkg: github.com/edgewise-go/edgewise/internal, desc: layers use public calls only}]
        gradients:
          list-mode: lax
          files: ["${config-path}/autograd/**", "${config-path}/dataset/**", "${config-path}/sample/**", "${config-path}/dist/**", "!$test"]
          deny: [
            &nn {pkg: github.com/edgewise-go/edgewise/nn},
            &optim {pkg: github.com/edgewise-go/edgewise/optim},
            *recipe, *train, *bench, *testing,
          ]
        attention:
          list-mode: lax
          files: ["${config-path}/attention/**", "!$test"]
          deny: [
            &autograd {pkg: github.com/edgewise-go/edgewise/autograd},
            &dataset {pkg: github.com/edgewise-go/edgewise/dataset},
            &sample {pkg: github.com/edgewise-go/edgewise/sample},
            &dist {pkg: github.com/edgewise-go/edgewise/dist},
            *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        products:
          list-mode: lax
          files: ["${config-path}/spmm/**", "${config-path}/sddmm/**", "${config-path}/spgemm/**", "${config-path}/blas/**", "!$test"]
          deny: [
            &attention {pkg: github.com/edgewise-go/edgewise/attention},
            *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        matrices:
          list-mode: lax
          files: ["${config-path}/csr/**", "${config-path}/gonumconv/**", "${config-path}/gputest/**", "${config-path}/kernel/**", "!$test"]
          deny: [
            &spmm {pkg: github.com/edgewise-go/edgewise/spmm},
            &sddmm {pkg: github.com/edgewise-go/edgewise/sddmm},
            &spgemm {pkg: github.com/edgewise-go/edgewise/spgemm},
            &blas {pkg: github.com/edgewise-go/edgewise/blas},
            *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        tensors:
          list-mode: lax
          files: ["${config-path}/handle/**", "${config-path}/dense/**", "${config-path}/activation/**", "${config-path}/formula/**", "${config-path}/metrics/**", "${config-path}/cuhandle/**", "!$test"]
          deny: [
            &csr {pkg: github.com/edgewise-go/edgewise/csr},
            &gonumconv {pkg: github.com/edgewise-go/edgewise/gonumconv},
            &gputest {pkg: github.com/edgewise-go/edgewise/gputest},
            &launch {pkg: github.com/edgewise-go/edgewise/kernel},
            *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        checkpoint:
          list-mode: lax
          files: ["${config-path}/internal/checkpoint/**", "!$test"]
          deny: [
            &handle {pkg: github.com/edgewise-go/edgewise/handle},
            &dense {pkg: github.com/edgewise-go/edgewise/dense},
            &activation {pkg: github.com/edgewise-go/edgewise/activation},
            &formula {pkg: github.com/edgewise-go/edgewise/formula},
            &metrics {pkg: github.com/edgewise-go/edgewise/metrics},
            &cuhandle {pkg: github.com/edgewise-go/edgewise/cuhandle},
            *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train,
            *bench, *testing,
          ]
        ops:
          list-mode: lax
          files: ["${config-path}/internal/ops/**", "${config-path}/internal/sparse/**", "!$test"]
          deny: [
            &checkpoint {pkg: github.com/edgewise-go/edgewise/internal/checkpoint},
            *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd,
            *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        kernel:
          list-mode: lax
          files: ["${config-path}/internal/kernel/**", "!$test"]
          deny: [
            &ops {pkg: github.com/edgewise-go/edgewise/internal/ops},
            &sparse {pkg: github.com/edgewise-go/edgewise/internal/sparse},
            *checkpoint, *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention,
            *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        core:
          list-mode: lax
          files: ["${config-path}/internal/core/**", "${config-path}/internal/job/**", "!$test"]
          deny: [
            &kernel {pkg: github.com/edgewise-go/edgewise/internal/kernel},
            *ops, *sparse, *checkpoint, *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas,
            *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        cpu:
          list-mode: lax
          files: ["${config-path}/internal/cpu/**", "!$test"]
          deny: [
            &core {pkg: github.com/edgewise-go/edgewise/internal/core},
            &job {pkg: github.com/edgewise-go/edgewise/internal/job},
            *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm,
            *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        driver:
          list-mode: lax
          files: ["${config-path}/internal/driver/**", "!$test"]
          deny: [
            &cpu {pkg: github.com/edgewise-go/edgewise/internal/cpu},
            *core, *job, *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch,
            *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        graph:
          list-mode: lax
          files: ["${config-path}/internal/graph/**", "${config-path}/hostcsr/**", "!$test"]
          deny: [
            &driver {pkg: github.com/edgewise-go/edgewise/internal/driver},
            *cpu, *core, *job, *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr, *gonumconv,
            *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench, *testing,
          ]
        format:
          list-mode: lax
          files: ["${config-path}/internal/format/**", "!$test"]
          deny: [
            &graph {pkg: github.com/edgewise-go/edgewise/internal/graph},
            &hostcsr {pkg: github.com/edgewise-go/edgewise/hostcsr},
            *driver, *cpu, *core, *job, *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation, *formula, *metrics, *cuhandle, *csr,
            *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim, *recipe, *train, *bench,
            *testing,
          ]
        layout:
          list-mode: lax
          files: ["${config-path}/internal/layout/**", "!$test"]
          deny: [
            &format {pkg: github.com/edgewise-go/edgewise/internal/format},
            *graph, *hostcsr, *driver, *cpu, *core, *job, *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation, *formula, *metrics,
            *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn, *optim,
            *recipe, *train, *bench, *testing,
          ]
        leaves:
          list-mode: lax
          files: ["${config-path}/internal/errs/**", "${config-path}/internal/num/**", "${config-path}/internal/parallel/**", "${config-path}/internal/memlimit/**", "!$test"]
          deny: [
            &layout {pkg: github.com/edgewise-go/edgewise/internal/layout},
            *format, *graph, *hostcsr, *driver, *cpu, *core, *job, *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation,
            *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn,
            *optim, *recipe, *train, *bench, *testing,
          ]
        half:
          list-mode: lax
          files: ["${config-path}/half/**", "!$test"]
          deny: [
            &errs {pkg: github.com/edgewise-go/edgewise/internal/errs},
            &num {pkg: github.com/edgewise-go/edgewise/internal/num},
            &parallel {pkg: github.com/edgewise-go/edgewise/internal/parallel},
            &memlimit {pkg: github.com/edgewise-go/edgewise/internal/memlimit},
            *layout, *format, *graph, *hostcsr, *driver, *cpu, *core, *job, *kernel, *ops, *sparse, *checkpoint, *handle, *dense, *activation,
            *metrics, *cuhandle, *csr, *gonumconv, *gputest, *launch, *spmm, *sddmm, *spgemm, *blas, *attention, *autograd, *dataset, *sample, *dist, *nn,
            *optim, *recipe, *train, *bench, *testing,
          ]
  exclusions:
    presets: [std-error-handling]
    rules:
      # avo's instructions are meant to read as assembly.
      - path: simd/gen/
        text: dot-imports

formatters:
  enable: [gofmt, goimports]
