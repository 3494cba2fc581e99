package memlimit

import "golang.org/x/sys/unix"

func systemMemory() int64 {
	ram, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return assumedMemory
	}
	return int64(ram)
}
