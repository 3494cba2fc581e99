package main

import (
	"fmt"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/mpi"
	"github.com/edgewise-go/edgewise/internal/driver/nccl"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

type machineReport struct {
	Device    string          `json:"device"` // the default one
	Reason    string          `json:"reason"`
	Devices   []deviceReport  `json:"devices"`
	Libraries []libraryReport `json:"libraries"`
}

type deviceReport struct {
	Device string `json:"device"`
	Name   string `json:"name"`
	Memory int64  `json:"memory_bytes"`
}

type libraryReport struct {
	Name    string `json:"name"`
	Found   bool   `json:"found"`
	Version string `json:"version,omitempty"`
	Reason  string `json:"reason,omitempty"` // why it was not found
}

func describeMachine() (r machineReport, err error) {
	chosen, err := handle.New(handle.Options{})
	if err != nil {
		return r, err
	}
	defer chosen.Close()
	cpu, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		return r, err
	}
	defer cpu.Close()

	r.Device, r.Reason = chosen.Backend().String(), chosen.Info().Reason
	r.Devices = []deviceReport{{"cpu", cpu.Info().Name, cpu.Info().MemoryLimit}}
	gpus, _ := cuda.Devices() // The reason above says why there are none.
	for i, gpu := range gpus {
		name := fmt.Sprintf("%s, compute capability %d.%d", gpu.Name, gpu.Major, gpu.Minor)
		r.Devices = append(r.Devices, deviceReport{fmt.Sprintf("cuda:%d", i), name, gpu.Memory})
	}
	driver, driverErr := cuda.Load()
	blas, blasErr := cublas.Load()
	mpiVersion, mpiErr := mpi.Load()
	ncclVersion, ncclErr := nccl.Load()
	r.Libraries = []libraryReport{
		library("CUDA driver", driver.String(), driverErr), library("cuBLAS", blas.Version, blasErr),
		library("MPI", mpiVersion, mpiErr), library("NCCL", ncclVersion, ncclErr),
	}
	for _, peer := range bench.Libraries() {
		r.Libraries = append(r.Libraries, library(peer.Name, peer.Version, peer.Err))
	}
	return r, nil
}

func library(name, version string, err error) libraryReport {
	if err != nil {
		return libraryReport{Name: name, Reason: strings.TrimSuffix(err.Error(), ": "+handle.ErrDevice.Error())}
	}
	return libraryReport{Name: name, Found: true, Version: version}
}

func (r machineReport) print(c *cli.Call) {
	c.Printf("default device: %s: %s\n\ndevices:\n", r.Device, r.Reason)
	for _, d := range r.Devices {
		c.Printf("  %-12s %s, up to %s\n", d.Device, d.Name, memlimit.Format(d.Memory))
	}
	c.Printf("\nlibraries:\n")
	for _, l := range r.Libraries {
		if l.Found {
			c.Printf("  %-12s %s\n", l.Name, l.Version)
		} else {
			c.Printf("  %-12s not found: %s\n", l.Name, l.Reason)
		}
	}
}
