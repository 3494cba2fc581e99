package cli

import (
	"errors"

	"github.com/edgewise-go/edgewise/handle"
)

// DeviceFlag declares -device.
func (c *Call) DeviceFlag() *handle.Backend {
	device := new(handle.Auto)
	c.Flags.Func("device", "the `device` to run on: auto, cpu or cuda (default auto)", func(name string) error {
		for _, *device = range []handle.Backend{handle.Auto, handle.CPU, handle.CUDA} {
			if device.String() == name {
				return nil
			}
		}
		return errors.New("it must be auto, cpu or cuda")
	})
	return device
}

// JSONFlag declares -json.
func (c *Call) JSONFlag() *bool { return c.Flags.Bool("json", false, "print the result as JSON") }
