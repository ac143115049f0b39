espalier-rsh(1)

# NAME

espalier-rsh - run a command on a node of the calling Slurm job

# SYNOPSIS

*espalier-rsh* [_OPTION_...] [_USER_@]_HOST_ _COMMAND_...

# DESCRIPTION

It takes the command line of *ssh*(1), and starts _COMMAND_ as a step of the job,
in the user's shell and home folder. It needs no sshd or keys. Daemons that
_COMMAND_ leaves stay in the job, and end with it. _COMMAND_ gets the signals
that are sent to the job; if it is an MPI's launcher, its ranks get them instead.

In a job with an MPI stack it also answers to *ssh* and *rsh*, and *scp* uses it.
It hands on to the real program what it cannot serve: other hosts, forwarding, a
terminal, another user.

# OPTIONS

*-n*
	Give _COMMAND_ no input.

*-f*
	The same, and return at once.

*-s* _HOST_ *sftp*
	Run OpenSSH's sftp-server, for *scp*(1).

Options that say how to connect or log in are ignored.

# EXIT STATUS

That of _COMMAND_, or 255 if it was killed or could not be started.

# SEE ALSO

*espalier-options*(7), *srun*(1)
