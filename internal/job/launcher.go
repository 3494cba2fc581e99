package job

import (
	"os"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// launched returns the number of processes that the environment tells of, or 0 if only
// MPI knows it. It refuses a launcher under which each would think itself alone.
func launched(getenv func(string) string, processGroup int) (size int, err error) {
	number := func(name string) int {
		n, _ := strconv.Atoi(getenv(name))
		return max(n, 0)
	}
	// srun --pty gives a terminal to its first task. If that is an interactive shell, what is
	// typed there inherits the task's variables, but gets a process group of its own.
	typed := getenv("SLURM_PTY_PORT") != "" && number("SLURM_PROCID") == 0 && number("SLURM_TASK_PID") != processGroup
	switch tasks := number("SLURM_STEP_NUM_TASKS"); {
	case number("OMPI_COMM_WORLD_SIZE") > 0:
		size = number("OMPI_COMM_WORLD_SIZE")
	case typed:
		size = 1
	case getenv("PMIX_RANK") != "":
		size = tasks
	case tasks > 1:
		return 0, errs.Device("srun started %d tasks that cannot find each other: give it --mpi=pmix, or use Open MPI's mpirun", tasks)
	case number("PMI_SIZE") > 1:
		return 0, errs.Device("the launcher is that of another MPI, such as MPICH: use the mpirun of Open MPI 4 or 5 (Debian's openmpi-bin or conda-forge's openmpi)")
	default:
		size = 1
	}
	// A script under mpirun may set PyTorch's variables too, and they then do no harm.
	if n := number("WORLD_SIZE"); n > 1 && getenv("RANK") != "" && (size == 1 || getenv("TORCHELASTIC_RUN_ID") != "") {
		return 0, errs.Device("WORLD_SIZE and RANK tell of %d processes from torchrun or the like, which cannot find each other: use Open MPI's mpirun, or unset WORLD_SIZE to run alone", n)
	}
	return size, nil
}

// RanksOnMachine returns about how many processes the launcher has started on this machine.
func RanksOnMachine() int {
	number := func(name string) int {
		n, _ := strconv.Atoi(os.Getenv(name))
		return max(n, 1)
	}
	return max(number("OMPI_COMM_WORLD_LOCAL_SIZE"), (number("SLURM_STEP_NUM_TASKS")-1)/number("SLURM_STEP_NUM_NODES")+1)
}
