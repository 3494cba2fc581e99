// Package mpitest starts the running test binary again, as the ranks of a job on this
// machine. So the tests of several ranks need no Go where they run.
package mpitest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/mpi"
	"github.com/edgewise-go/edgewise/internal/driver/nccl"
)

// required names the variable that makes a missing library a failure, and not a skip.
const required = "EDGEWISE_REQUIRE_MPI"

// settings keep the ranks to shared memory and the loopback address, let them
// outnumber the cores, and end a failed job without a pause.
var settings = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_btl_vader_single_copy_mechanism=none",
	"OMPI_MCA_mpi_yield_when_idle=1", "NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1",
}

// starter gives each rank a host id of its own, so that NCCL lets them share a GPU.
const starter = `echo "rank $OMPI_COMM_WORLD_RANK is process $$"; NCCL_HOSTID=${NCCL_HOSTID-rank$OMPI_COMM_WORLD_RANK} exec "$@"`

var launcherFlags = sync.OnceValues(func() ([]string, error) {
	version, err := exec.Command("mpirun", "--version").Output()
	flags := []string{"--oversubscribe", "--bind-to", "none"}
	switch text := string(version); {
	case err != nil:
		return nil, err
	case strings.Contains(text, "(Open MPI) 4."): // The launcher of 5 refuses the loopback address.
		flags = append(flags, "--mca", "oob_tcp_if_include", "lo", "--mca", "odls_base_sigkill_timeout", "0")
	case !strings.Contains(text, "(Open MPI) 5."):
		return nil, fmt.Errorf("mpirun is %.40q, and not that of Open MPI 4 or 5", text)
	}
	_, err = mpi.Load()
	return flags, err
})

// Command returns the command that runs the named test on so many ranks. Each first
// prints "rank R is process P". A job that hangs is ended, and fails the test.
func Command(c *gputest.Case, ranks int, test string) *exec.Cmd {
	c.Helper()
	if c.H.Backend() == handle.CUDA && (testing.Short() || cuda.OnlyPTX()) {
		c.Skip("NCCL's kernels run neither under a sanitizer nor from PTX")
	}
	flags, err := launcherFlags()
	if err == nil && c.H.Backend() == handle.CUDA {
		_, err = nccl.Load()
	}
	if err != nil && os.Getenv(required) == "" {
		c.Skipf("cannot start ranks (%s=1 makes this a failure): %v", required, err)
	}
	c.Must(err)
	self, err := os.Executable()
	c.Must(err)

	ctx, cancel := context.WithTimeout(c.Context(), 2*time.Minute)
	c.Cleanup(func() {
		if cancel(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			c.Error("the job hangs")
		}
	})
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^") + "$"
	job := exec.CommandContext(ctx, "mpirun", flags...)
	job.Args = append(job.Args, "-n", strconv.Itoa(ranks), "sh", "-c", starter, "sh", self, "-test.run="+pattern)
	job.Env = append(os.Environ(), settings...)
	job.Cancel = func() error { return job.Process.Signal(syscall.SIGTERM) } // It then ends its ranks.
	job.WaitDelay = 5 * time.Second
	return job
}

// InJob tells whether this process is one of the ranks.
func InJob() bool { return os.Getenv("OMPI_COMM_WORLD_RANK") != "" }

// Run runs c's test again on so many ranks, where it calls body. A case can call it once.
func Run(c *gputest.Case, ranks int, body func(g *dist.Group)) {
	c.Helper()
	const done = "the rank is done"
	if !InJob() {
		if output, err := Command(c, ranks, c.Name()).CombinedOutput(); err != nil || strings.Count(string(output), done) != ranks {
			c.Fatalf("the job ends with %v:\n%s", err, output)
		}
		return
	}
	c.Must(dist.Run(func(g *dist.Group) error {
		body(g)
		return nil
	}))
	fmt.Println(done)
}
