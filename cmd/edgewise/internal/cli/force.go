package cli

import "os"

// Force is the flag -force, which lets a command replace a file that it did not write.
type Force bool

// ForceFlag declares -force.
func (c *Call) ForceFlag() *Force {
	return (*Force)(c.Flags.Bool("force", false, "replace an output file that already exists"))
}

// Check refuses to write path if something has that name, unless f is set.
func (f Force) Check(path string) error {
	if _, err := os.Lstat(path); err == nil && !f {
		return Usagef("%s already exists; choose another name, or add -force to replace it", path)
	}
	return nil
}
