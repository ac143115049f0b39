espalier-rsh(1)

# NAME

espalier-rsh - run a command on a node of the calling Slurm job

# SYNOPSIS

*espalier-rsh* [_OPTION_...] [_USER_@]_HOST_ _COMMAND_...

# DESCRIPTION

It takes the command line of *ssh*(1), and starts _COMMAND_ as a step of the job,
in the user's shell and home folder. It needs no sshd or keys. Daemons that
_COMMAND_ leaves stay in the job, and end with it.

In a job with an MPI stack it also answers to *ssh* and *rsh*, and hands on to
the real program what it cannot serve: other hosts, forwarding, a terminal,
another user.

# OPTIONS

*-n*
	Give _COMMAND_ no input.

*-f*
	The same, and return at once.

Options that say how to connect or log in are ignored.

# EXIT STATUS

That of _COMMAND_, or 255 if it was killed or could not be started.

# SEE ALSO

*espalier-options*(7), *srun*(1)
