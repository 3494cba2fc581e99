// Compile builds the kernel images that are older than their sources.
//
//	compile [-all] [-v] ROOT [PREFIX]
//
// It needs nvcc 12.9 on the PATH. With PREFIX it builds only the sources whose
// path from ROOT starts with that.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/edgewise-go/edgewise/internal/kernel"
)

var (
	all     = flag.Bool("all", false, "build the fresh images too")
	verbose = flag.Bool("v", false, "print each kernel's registers and spills")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(root, prefix string) error {
	// Another release would give other bytes for the same source.
	if version, _ := exec.Command("nvcc", "--version").Output(); !bytes.Contains(version, []byte("release 12.9,")) {
		return errors.New("nvcc 12.9 is not on the PATH: see docs/development.md")
	}
	sources, err := kernel.Sources(root)
	if err != nil {
		return err
	}
	failures := make([]error, len(sources))
	slots := make(chan struct{}, runtime.NumCPU())
	var running sync.WaitGroup
	for i, source := range sources {
		if strings.HasPrefix(string(source), prefix) {
			running.Go(func() {
				slots <- struct{}{}
				failures[i] = compile(root, source)
				<-slots
			})
		}
	}
	running.Wait()
	return errors.Join(failures...)
}

func compile(root string, source kernel.Source) error {
	if fresh, err := source.Fresh(root); err != nil || fresh && !*all {
		return err
	}
	text, err := source.GoText(root)
	if err != nil {
		return err
	}
	args := slices.Concat(kernel.Flags, []string{"-o", source.Image(), string(source)})
	if *verbose {
		args = append(args, "--resource-usage")
	}
	nvcc := exec.Command("nvcc", args...)
	nvcc.Dir = root
	output, err := nvcc.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", source, err, output)
	}
	log.Printf("%s\n%s", source, output)
	return os.WriteFile(filepath.Join(root, source.GoFile()), text, 0o644)
}
