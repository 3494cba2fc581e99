package memlimit

import (
	"syscall"
	"testing"
)

func TestTheMachineHasNoMoreThanItsRAM(t *testing.T) {
	var info syscall.Sysinfo_t
	if err := syscall.Sysinfo(&info); err != nil {
		t.Fatal(err)
	}
	if got, ram := Machine(), int64(info.Totalram)*int64(info.Unit); got < 1<<20 || got > ram {
		t.Errorf("the machine has %d bytes, and its RAM is %d", got, ram)
	}
}
