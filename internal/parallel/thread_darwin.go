package parallel

import "syscall"

// Thread returns the id of the calling thread, which is never 0.
func Thread() int64 {
	id, _, _ := syscall.RawSyscall(syscall.SYS_THREAD_SELFID, 0, 0, 0)
	return int64(id)
}
