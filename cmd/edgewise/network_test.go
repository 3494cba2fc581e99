package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/train"
)

// network is two network namespaces that stand for machines. They are joined by a pair of virtual
// Ethernet devices, and to nothing else.
type network struct {
	*gputest.Case
	machines [2]string
}

func (n network) ip(format string, args ...any) string {
	n.Helper()
	line := fmt.Sprintf(format, args...)
	output, err := exec.Command("ip", strings.Fields(line)...).CombinedOutput()
	if err != nil {
		n.Fatalf("ip %s ends with %v: %s", line, err, output)
	}
	return strings.TrimSpace(string(output))
}

// hasRank tells whether this program runs on a machine. Open MPI's daemon may outlast it there.
func (n network) hasRank(machine string) bool {
	return slices.ContainsFunc(strings.Fields(n.ip("netns pids %s", machine)), func(pid string) bool {
		program, _ := os.Readlink("/proc/" + pid + "/exe") // It may have just ended.
		return program == must(os.Executable())
	})
}

// enter runs a command on machine $1. That has a name of its own, so MPI shares no memory
// with it, and it can see no features but its own shard, which machine 0 has covered when it starts machine 1.
const enter = `#!/bin/sh
machine=$1; shift
exec ip netns exec "$MACHINES$machine" unshare --uts --mount sh -c '
	! mountpoint -q "$FOLDER/shard$0" || umount "$FOLDER/shard$0"
	hostname machine$0 && mount -t tmpfs none "$FOLDER/whole" && mount -t tmpfs none "$FOLDER/shard$((1 - $0))" && exec "$@"' "$machine" "$@"
`

// remoteShell takes the place of ssh.
const remoteShell = `#!/bin/sh
shift; exec "$FOLDER/enter" 1 sh -c "$*" >/dev/null 2>&1
`

func newNetwork(c *gputest.Case) network {
	prefix := fmt.Sprintf("edgewise%d-", os.Getpid())
	n := network{c, [2]string{prefix + "0", prefix + "1"}}
	for _, machine := range n.machines {
		if output, err := exec.Command("ip", "netns", "add", machine).CombinedOutput(); err != nil {
			c.Skipf("cannot make a network namespace, which takes root and iproute2: %v: %s", err, output)
		}
		c.Cleanup(func() {
			for _, pid := range strings.Fields(n.ip("netns pids %s", machine)) {
				_ = must(os.FindProcess(must(strconv.Atoi(pid)))).Kill()
			}
			n.ip("netns delete %s", machine)
		})
	}
	n.ip("link add link0 netns %s type veth peer name link0 netns %s", n.machines[0], n.machines[1])
	for i, machine := range n.machines {
		n.ip("-n %s address add 192.0.2.%d/24 dev link0", machine, i+1)
		n.ip("-n %s link set dev link0 up", machine)
		n.ip("-n %s link set dev lo up", machine)
		// mpirun waits for its daemon until TCP gives up, which by default takes 15 minutes.
		n.ip("netns exec %s sysctl -w net.ipv4.tcp_retries2=4", machine)
	}
	c.Chdir(c.TempDir())
	c.Setenv("MACHINES", prefix)
	c.Setenv("FOLDER", must(os.Getwd()))
	c.Must(os.WriteFile("enter", []byte(enter), 0o700))
	c.Must(os.WriteFile("rsh", []byte(remoteShell), 0o700))
	return n
}

// train returns the command that trains with a rank on each machine, over TCP.
func (n network) train(flags string) *exec.Cmd {
	job := trainOn(n.Case, 2, flags+" -shard -data shard$RANK")
	if at := slices.Index(job.Args, "oob_tcp_if_include"); at >= 0 {
		job.Args[at+1] = "link0"
	}
	job.Path = must(filepath.Abs("enter"))
	job.Args = slices.Concat([]string{job.Path, "0", "mpirun", "-H", "192.0.2.1,192.0.2.2", "--mca", "plm_rsh_agent", must(filepath.Abs("rsh"))}, job.Args[1:])
	job.Env = append(job.Env, "OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=link0", "EDGEWISE_RANK_TIMEOUT=3s")
	return job
}

func TestTwoMachines(t *testing.T) {
	if os.Getenv("EDGEWISE_NAMESPACES") == "" {
		t.Skip("set EDGEWISE_NAMESPACES=1, as root, to run a job in two network namespaces")
	}
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		const nodes, width, flags = 2000, 64, smallSteps + "-model sage -batch 100"
		n := newNetwork(c)
		writeShards[float32](nodes, width, 2)
		for machine := range n.machines {
			if seen := must(exec.Command("./enter", fmt.Sprint(machine), "find", ".", "-name", "*.npy").Output()); strings.Count(string(seen), "\n") != 1 {
				c.Fatalf("machine %d sees the features %s", machine, seen)
			}
		}
		finish := func(flags string) {
			if output, err := n.train(flags).CombinedOutput(); err != nil {
				c.Fatalf("the job ends with %v:\n%s", err, output)
			}
		}
		finish(flags + " -epochs 3 -out two")
		succeed(c, "train -device cpu -data whole -epochs 3 -out one"+flags)
		wantSameRun(c, "two", "one", 1e-5)
		if sent := must(strconv.Atoi(n.ip("netns exec %s cat /sys/class/net/link0/statistics/tx_bytes", n.machines[1]))); sent < 4*nodes*width {
			c.Errorf("only %d bytes have crossed the link", sent)
		}

		job := n.train(flags + " -epochs 100000000 -save-every 1ns -out cut")
		_, log := startJob(c, job)
		if !n.hasRank(n.machines[0]) || !n.hasRank(n.machines[1]) {
			c.Error("a machine has no rank")
		}
		n.ip("-n %s link set dev link0 down", n.machines[1])
		cut := time.Now()
		output := string(must(io.ReadAll(log)))
		if err := job.Wait(); err == nil || !strings.Contains(output, "rank 1 has not answered for 3s") {
			c.Errorf("without its link the job ends with %v:\n%s", err, output)
		}
		c.Logf("mpirun ends %v after the cut:\n%s", time.Since(cut), output)
		for slices.ContainsFunc(n.machines[:], n.hasRank) {
			if time.Sleep(100 * time.Millisecond); time.Since(cut) > time.Minute {
				c.Fatal("a rank hangs")
			}
		}
		c.Logf("no rank is left %v after the cut", time.Since(cut))

		n.ip("-n %s link set dev link0 up", n.machines[1])
		epochs := fmt.Sprint(" -epochs ", len(must(train.Inspect("cut")).Epochs)+1)
		finish("-resume -out cut" + epochs)
		finish(flags + " -out unbroken" + epochs)
		wantSameRun(c, "cut", "unbroken", 0)
	})
}
