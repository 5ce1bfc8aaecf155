package proc

import "golang.org/x/sys/unix"

func processes() []Info {
	var all []Info
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range table {
		if info, alive := describe(&table[i]); alive {
			all = append(all, info)
		}
	}
	return all
}

func lookUp(pid int) (info Info, alive bool) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Info{}, false
	}
	return describe(p)
}

func describe(p *unix.KinfoProc) (info Info, alive bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	pid := int(p.Proc.P_pid)
	return Info{
		PID: pid, Parent: int(p.Eproc.Ppid), Name: unix.ByteSliceToString(p.Proc.P_comm[:]),
		group: int(p.Eproc.Pgid), identity: identity{pid, p.Proc.P_starttime.Nano()},
	}, p.Proc.P_stat != zombie
}

func becomeSubreaper() {}
