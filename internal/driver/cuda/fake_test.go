//go:build linux && !cpuonly && !cu

package cuda_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/ptx"
	"github.com/edgewise-go/edgewise/kernel"
)

// fakeDriver builds testdata/driver.c, and returns its folder. The functions that
// the source leaves out succeed.
func fakeDriver(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no C compiler")
	}
	var rest strings.Builder
	for _, name := range cuda.Entries() {
		fmt.Fprintf(&rest, "__attribute__((weak)) int %s(void) { return 0; }\n", name)
	}
	folder := t.TempDir()
	cc := exec.Command("cc", "-shared", "-fPIC", "-o", filepath.Join(folder, "libcuda.so.1"), "testdata/driver.c", "-xc", "-")
	cc.Stdin = strings.NewReader(rest.String())
	if output, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return folder
}

// A process loads one driver, so each case is a child process.
func TestOtherCardsAndDrivers(t *testing.T) {
	if os.Getenv("FAKE_CAPABILITY") != "" {
		useFakeDriver(t)
		return
	}
	const works = "cuda: it is the first GPU\nslices differ: true\n"
	folder := fakeDriver(t)
	for _, test := range []struct{ name, environment, want string }{
		{"Ampere runs machine code", "FAKE_CAPABILITY=86", works + "8.6 with 99 KiB\nPASS"},
		{"Turing", "FAKE_CAPABILITY=75", works + "7.5 with 99 KiB\ncompiled 1 for sm_75\nPASS"},
		{"Blackwell", "FAKE_CAPABILITY=120", works + "12.0 with 99 KiB\ncompiled 1 for sm_80\nPASS"},
		{"Ampere as Turing", "FAKE_CAPABILITY=86 EDGEWISE_EMULATE=7.5", works + "7.5 with 64 KiB\ncompiled 1 for sm_75\nPASS"},
		{"a small card as a large one", "FAKE_CAPABILITY=86 EDGEWISE_EMULATE=8.0", "cpu: EDGEWISE_EMULATE is 8.0, and Fake has less shared memory"},
		{"an unknown card", "FAKE_CAPABILITY=86 EDGEWISE_EMULATE=T4", `cpu: EDGEWISE_EMULATE is "T4", and not one of`},
		{
			"no kernel loads", "FAKE_CAPABILITY=75 FAKE_COMPILER_ERROR=221",
			"released\ncpu: the driver cannot load our kernels on Fake: kernel probe: cuModuleLoadData: it is refused (CUDA error 221)\n",
		},
		{"the stub", "FAKE_CAPABILITY=0 FAKE_STUB=1", "cpu: no NVIDIA driver (libcuda.so.1 is the toolkit's stub"},
	} {
		expectOfChild(t, folder, test.name, test.environment, test.want)
	}
}

// expectOfChild runs t again on the driver in a folder.
func expectOfChild(t *testing.T, folder, name, environment, want string) {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(strings.Fields(environment), "LD_LIBRARY_PATH="+folder)
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, output, want)
	}
}

func TestAUsersModuleIsLoadedOnceAndUnloadedAfterItsLastUse(t *testing.T) {
	const handles = 4
	if os.Getenv("FAKE_CAPABILITY") == "" {
		want := "start\nloaded\nthe module is closed\n" + strings.Repeat("waited\n", handles) + "unloaded\nthe recording is closed\n"
		expectOfChild(t, fakeDriver(t), "Ampere", "FAKE_CAPABILITY=86 FAKE_SHOW_WAITS=1", want)
		return
	}
	check := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	module := kernel.NewModule([]byte(ptx.Version))
	launch := func(h *handle.Handle) error {
		return module.Kernel("any", nil).Launch(h, kernel.Config{Grid: []int{1}, Block: []int{128}}, int32(1))
	}
	_, err := cuda.Open(0) // It compiles a probe.
	check(err)
	fmt.Println("start")
	var all sync.WaitGroup
	var last *handle.Handle
	for range handles {
		h, err := handle.New(handle.Options{Device: handle.CUDA})
		check(err)
		defer h.Close()
		all.Go(func() { check(errors.Join(launch(h), launch(h))) })
		last = h
	}
	all.Wait()
	recording, err := last.Capture(func(h *handle.Handle) error { return errors.Join(launch(h), launch(h)) })
	check(errors.Join(err, module.Close()))
	fmt.Println("the module is closed")
	check(errors.Join(recording.Replay(), recording.Close()))
	fmt.Println("the recording is closed")
}

func useFakeDriver(t *testing.T) {
	h, err := handle.New(handle.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	fmt.Printf("%v: %s\n", h.Backend(), h.Info().Reason)
	d, err := cuda.Open(0)
	if (err == nil) != (h.Backend() == handle.CUDA) {
		t.Fatalf("opening the GPU gives %v", err)
	} else if err != nil {
		return
	}
	list, _ := cuda.Devices()
	fmt.Printf("slices differ: %v\n%d.%d with %d KiB\n", list[0].UUID != list[1].UUID, d.Major, d.Minor, d.Shared>>10)

	module := twoTargets(t)
	for range 2 {
		if _, err := module.Kernel(d, "second"); err != nil {
			t.Error(err)
		}
	}
}

// twoTargets returns a module with PTX for Turing and for Ampere, of two kernels.
func twoTargets(t *testing.T) *cuda.Module {
	t.Helper()
	var modules []ptx.Module
	for _, target := range []string{"sm_75", "sm_80"} {
		module, err := ptx.Arrange(".target " + target + "\n.visible .entry first()\n.visible .entry second()\n")
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, module)
	}
	packed, err := ptx.Pack(modules)
	if err != nil {
		t.Fatal(err)
	}
	return &cuda.Module{Fatbin: []byte("machine code"), PTX: packed}
}
