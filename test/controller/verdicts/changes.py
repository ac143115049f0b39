# SPDX-License-Identifier: GPL-2.0-or-later
"""What admins do to Slurm's files, rightly and wrongly. Which it is, the controller says.

No change touches an address, a port or a path of the daemon's, so each controller that starts
stays within its own cluster.
"""

import random
import re
from dataclasses import dataclass, field

HERE = 'NodeAddr=127.0.0.1'

SETTINGS = '''
MemLimitEnforce=yes  FastSchedule=1  CacheGroups=0  CheckpointType=checkpoint/none  SallocDefaultCommand=/bin/sh
AccountingStorageLoc=/dev/null  CryptoType=crypto/munge  SchedulerPort=7321  LaunchType=launch/slurm
AccountingStoreJobComment=YES  SlurmctldTimout=60  KillWait=soon  KillWait=70000  KillWait=-1  KillWait=5
MaxJobCount=0  MaxJobCount=5000  FirstJobId=0  MinJobAge=1  ReturnToService=3  ReturnToService=1  MaxArraySize=5000000
MaxNodeCount=2  MaxNodeCount=50  TreeWidth=0  DefMemPerNode=100  MaxMemPerCPU=1G  MaxMemPerCPU=500  DefCpuPerGPU=2
DefMemPerGPU=lots  EnforcePartLimits=ALL  EnforcePartLimits=maybe  SlurmUser=no-such-user  SlurmdUser=no-such-user
SlurmctldDebug=loud  DebugFlags=Gossip  MailProg=/no/mail  SelectTypeParameters=CR_Memory
SelectTypeParameters=CR_ONE_TASK_PER_CORE  SelectTypeParameters=CR_Socket  SelectTypeParameters=CR_CPU_Memory,CR_LLN
SelectTypeParameters=CR_Core,CR_Socket  SelectTypeParameters=CR_Cores  SelectType=select/constres
SchedulerType=sched/builtin  SchedulerType=sched/wiki  SchedulerType=backfill  SchedulerParameters=max_job_bf=10
SchedulerParameters=defer  PriorityType=priority/basic  PriorityType=priority/fair
PriorityType=priority/multifactor|PriorityWeightAge=100  PriorityDecayHalfLife=week
PriorityType=priority/multifactor|PriorityWeightTRES=CPU=1,GRES/gpu=2  PriorityFlags=FAIR
PriorityType=priority/multifactor|PriorityWeightTRES=CPU=1,Mem=2  PreemptType=preempt/qos
PreemptType=preempt/partition_prio|PreemptMode=REQUEUE  PreemptMode=SUSPEND
PreemptType=preempt/age|PreemptMode=CANCEL  PreemptMode=GANG
PreemptType=preempt/partition_prio|PreemptMode=SUSPEND,GANG  JobSubmitPlugins=require_timelimit,espalier
JobSubmitPlugins=site_rules,espalier  AuthType=auth/mung  CredType=cred/mung  AuthAltTypes=auth/token
MCSPlugin=mcs/user  MCSPlugin=mcs/team  SwitchType=switch/elan  SwitchType=switch/none
JobAcctGatherType=jobacct_gather/linux  JobAcctGatherType=jobacct_gather/aix
AcctGatherEnergyType=acct_gather_energy/meter  AcctGatherProfileType=acct_gather_profile/csv  JobCompType=jobcomp/csv
AccountingStorageType=accounting_storage/filetxt  BurstBufferType=burst_buffer/generic  PrepPlugins=prep/lua
NodeFeaturesPlugins=node_features/bios  TaskPlugin=task/afinity  ProctrackType=proctrack/rms
TopologyPlugin=topology/fat  TopologyPlugin=topology/none  RoutePlugin=route/topology
RoutePlugin=route/topology|TopologyPlugin=topology/none  AccountingStorageEnforce=limits
AccountingStorageEnforce=manners  AccountingStorageTRES=gres/gpu  AccountingStorageTRES=gpu
AccountingStorageTRES=cpu,mem  Licenses=matlab:4,ansys  Licenses=matlab:four  Licenses=matlab:-1  Licenses=matlab=x
PrologFlags=contain,NoHold  PrologFlags=Alloc  PrologFlags=Always  SlurmctldParameters=enable_stepmgr  GresTypes=mps
GresTypes=gpu,mps  GresTypes=gpu,gpu  GresTypes=nic
JobAcctGatherParams=OverMemoryKill|TaskPlugin=task/cgroup|JobAcctGatherType=jobacct_gather/linux
AllowSpecResourcesUsage=YES  ClusterName=Test  StateSaveLocation=/dev/null  StateSaveLocation=/dev/null/state
DownNodes=n2+State=DRAIN+Reason="bad+fan"  DownNodes=n99  DownNodes=n1+State=BROKEN  NodeSet=n1+Nodes=n2
NodeSet=few+Nodes=n[1-2]|PartitionName=set+Nodes=few  NodeSet=few+Nodes=n[8-9]|PartitionName=set+Nodes=few
NodeSet=quick+Feature=fast|PartitionName=set+Nodes=quick,n4  NodeSet=every+Nodes=ALL|PartitionName=set+Nodes=every
PartitionName=all+Nodes=n1  PartitionName=more+Nodes=n[1-9]  PartitionName=more+Nodes=ALL,n1
PartitionName=more+Nodes=""  PartitionName=more+Nodes=N1  PartitionName=more+Nodes=n[2-1]
PartitionName=more+Nodes=n[1-2  PartitionName=more+Nodes=all  PartitionName=more+Nodes=feature{fast}
PartitionName=more+Nodes=switch{A}  PartitionName=more+Nodes=n1,+n2  PartitionName=DEFAULT+Nodes=n7|PartitionName=more
PartitionName=more+Topology=other  NodeName=DEFAULT+NodeHostname=localhost  Include+/no/such.conf  Include+slurm.conf
Include+*.conf  KillWait=5+MinJobAge=300  KillWait=5|KillWait=6  just+words  KillWait  KillWait=
'''

OF_NODES = '''
CPUs=2+Sockets=2+CoresPerSocket=4  CPUs=7+Sockets=2+CoresPerSocket=4
CPUs=8+Sockets=2+CoresPerSocket=4+ThreadsPerCore=2  CPUs=0  CPUs=many  CPU=4  Procs=4  Sockets=2+SocketsPerBoard=2
RealMemory=4G  RealMemory=100+MemSpecLimit=200  Sockets=2+CoresPerSocket=2+CoreSpecCount=3
Sockets=2+CoresPerSocket=2+CpuSpecList=0,2  CPUs=4+CpuSpecList=9  State=FUTURE  State=CLOUD  State=DRAIN  State=SLEEPY
Weight=-1  Weight=10  Features=a,+b  Gres=gpu:2  Gres=fpga:1  Gres=gpu:a100:2x  CpuBind=tile  RestrictedCoresPerGPU=1
Topology=other:A
'''

OF_PARTITIONS = '''
MaxTime=1-00:00:00  MaxTime=forever  DefaultTime=1:2:3:4  MaxNodes=2  MaxNodes=two  MinNodes=3+MaxNodes=1  State=DOWN
State=CLOSED  OverSubscribe=FORCE:2  OverSubscribe=SOMETIMES  Shared=EXCLUSIVE  PriorityTier=70000  Hidden=perhaps
SelectTypeParameters=CR_Socket  SelectTypeParameters=CR_CPU  PreemptMode=KILL  TRESBillingWeights=CPU=1,Mem=0.25G
TRESBillingWeights=CPU  TRESBillingWeights=GRES/gpu=2  TRESBillingWeights=Mem=1X  QOS=normal
DefMemPerCPU=1+DefMemPerNode=2  MaxCpusPerNod=4  AllowAccounts=a+DenyAccounts=b  Default=NO
'''

OF_CGROUPS = '''
ConstrainCores=yes  ConstrainRAMSpace=yes  ConstrainRAMSpace=sure  ConstrainMemory=yes  CgroupAutomount=yes
CgroupReleaseAgentDir=/etc/slurm  TaskAffinity=no  AllowedRAMSpace=110  AllowedRAMSpace=all  MemorySwappiness=200
ConstrainKmemSpace=no  AllowedDevicesFile=/dev/null  Include+/no/such.conf  ConstrainCores
ConstrainCores=yes+MaxRAMPercent=90
'''

OF_GRES = '''
Name=gpu+File=/dev/gpu[0-1]  Name=gpu+File=/dev/gpu[0-1]+Count=3  Name=gpu+File=/dev/gpu0|Name=gpu+Count=1
Name=gpu+Type=a+File=/dev/gpu0|Name=gpu+File=/dev/gpu1  Name=gpu+File=/dev/gpu[0-1]+Cores=0-63  Name=gpu+Fil=/dev/gpu0
Name=gpu+Count=lots  Name=fpga+Count=1  Name=gpu+MultipleFiles=/dev/gpu0  Name=gpu+Count=1|Name=gpu+Count=1
NodeName=n[3-4]+Name=gpu+File=/dev/gpu[0-1]+Cores=0-1  NodeName=n3+Name=gpu+File=/dev/gpu0+Count=2
NodeName=n4+Name=gpu+File=/dev/gpu0+Count=2  AutoDetect=off  AutoDetect=nvml  File=/dev/gpu0
Name=gpu+File=/dev/gpu[1-0]
'''

OF_TREES = '''
SwitchName=A+Nodes=n1  SwitchName=C+Nodes=n9  SwitchName=C+Switches=D  SwitchName=C+Switches=D|SwitchName=D+Switches=C
SwitchName=C+Nodes=n1+LinkSpeed=fast  SwitchName=C+Nodes=n1+LinkSpeed=100  SwitchName=C+Node=n1  Nodes=n1
SwitchName=U+Switches=T  SwitchName=C+Switches=C  BlockName=b+Nodes=n1  Include+/no/such.conf
'''

BLOCKS = '''
BlockName=a+Nodes=n[1-2]|BlockName=b+Nodes=n[3-4]  BlockName=a+Nodes=n[1-2]|BlockName=a+Nodes=n[3-4]
BlockName=a+Nodes=n[1-4]|BlockSizes=x  SwitchName=A+Nodes=n1
'''

TREE_IN_YAML = '''\
- topology: other
  cluster_default: true
  tree:
    switches:
      - switch: A
        nodes: n[1-4]
      - switch: T
        children: A'''

IN_YAML = [('', ''), ('children: A', 'children: B'), ('switch: T', 'switch: A'), ('  tree:', ' tree:'),
           ('nodes: n[1-4]', 'nodes: [n1, n2]'), ('  tree:', '  trees:'), ('n[1-4]', 'n[1-9]'),
           ('- topology: other\n ', '-'), ('children: A', 'children: T'), ('children', 'childs')]


def choices(table):
    """Blanks part the choices, | their lines, and + stands for a blank."""
    return [choice.replace('+', ' ').split('|') for choice in table.split()]


@dataclass
class Files:
    """By name, the lines of a sound cluster; then what has been done to them."""
    lines: dict
    saved_as: dict = field(default_factory=dict)
    story: list = field(default_factory=list)

    def add(self, name, lines):
        self.lines.setdefault(name, []).extend(lines)
        self.story.append(f'{name}: {lines}')

    def replace(self, name, lines):
        self.lines.pop(name, None)
        if lines is not None:
            self.lines[name] = list(lines)
        self.story.append(f'{name} is {lines}')

    def contents(self):
        for name, lines in self.lines.items():
            yield name, SAVINGS[self.saved_as.get(name, 'plain')](''.join(f'{line}\n' for line in lines))


SAVINGS = {
    'plain': str.encode,
    'CRLF': lambda text: text.replace('\n', '\r\n').encode(),
    'bare CR': lambda text: text.replace('\n', '\r').encode(),
    'bare CR after a comment': lambda text: ('# notes\n' + text).replace('\n', '\r').encode(),
    'BOM': lambda text: text.encode('utf-8-sig'),
    'UTF-16': lambda text: text.encode('utf-16'),
    'no last newline': lambda text: (text + '# the end').encode(),
    'lower-case keys': lambda text: re.sub(r'(?m)^\w+=', lambda key: key[0].lower(), text).encode(),
    'quoted values': lambda text: re.sub(r'(?m)^(\w+)=([^\s"]+)', r'\1="\2"', text).encode(),
    'blanks around =': lambda text: re.sub(r'(?m)^(\w+)=', r'  \1 = ', text).encode(),
    'no-break space first': lambda text: ('\u00a0' + text).encode(),
    'nothing': lambda text: b'',
}


def sound_files(own_lines):
    return Files({
        'slurm.conf': [
            *own_lines, 'GresTypes=gpu', 'NodeName=DEFAULT RealMemory=1000',
            f'NodeName=n[1-2] {HERE} Sockets=2 CoresPerSocket=2 Features=fast',
            f'NodeName=n3 {HERE} CPUs=4 Gres=gpu:2', f'NodeName=n4 {HERE} CPUs=4 Gres=gpu:2 State=CLOUD',
            'PartitionName=all Nodes=ALL Default=YES'],
        'gres.conf': ['NodeName=n[3-4] Name=gpu File=/dev/gpu[0-1]'],
        'topology.conf': ['SwitchName=A Nodes=n[1-2]', 'SwitchName=B Nodes=n[3-4]', 'SwitchName=T Switches=A,B'],
    })


def remove(files, start):
    files.lines['slurm.conf'] = [line for line in files.lines['slurm.conf'] if not line.startswith(start)]
    files.story.append(f'slurm.conf: without {start}')


def set_lines(files, lines):
    """In place of those with the same keys, of which Slurm would complain."""
    keys = {line.split('=')[0] for line in lines} - {'NodeName', 'PartitionName'}
    files.lines['slurm.conf'] = [line for line in files.lines['slurm.conf'] if line.split('=')[0] not in keys]
    files.add('slurm.conf', lines)


def use_blocks(files, lines):
    set_lines(files, ['TopologyPlugin=topology/block'])
    files.replace('topology.conf', lines)


def save_as(files, name, how):
    files.lines.setdefault(name, ['ConstrainCores=yes'] if name == 'cgroup.conf' else [])
    files.saved_as[name] = how
    files.story.append(f'{name}: saved as {how}')


def all_changes():
    """Each is a function and its arguments."""
    add, replace = Files.add, Files.replace
    return [
        *((set_lines, lines) for lines in choices(SETTINGS)),
        *((add, 'slurm.conf', [f'NodeName=n5 {HERE} {line}']) for line, in choices(OF_NODES)),
        *((add, 'slurm.conf', [f'NodeName={name} {HERE}']) for name in ('n1', 'n[2-6]', 'ALL', 'm[3-1]', 'm[1-2]')),
        *((add, 'slurm.conf', [f'PartitionName=extra Nodes=n1 {line}']) for line, in choices(OF_PARTITIONS)),
        (add, 'slurm.conf', [f'NodeName=n5 {HERE} CPUs=2\u00a0Weight=1']),
        (add, 'slurm.conf', [f'NodeName=n5 {HERE} Features=a\u00a0Weight=1']),
        *((remove, start) for start in ('ClusterName', 'SlurmctldHost', 'NodeName', 'PartitionName', 'GresTypes')),
        *((add, 'cgroup.conf', lines) for lines in choices(OF_CGROUPS)),
        *((replace, 'gres.conf', lines) for lines in [*choices(OF_GRES), None]),
        *((add, 'topology.conf', lines) for lines in choices(OF_TREES)),
        *((replace, 'topology.conf', lines) for lines in (None, ['# to come'])),
        *((use_blocks, lines) for lines in choices(BLOCKS)),
        *((replace, 'topology.yaml', [TREE_IN_YAML.replace(*change, 1)]) for change in IN_YAML),
        *((save_as, name, how) for name in ('slurm.conf', 'gres.conf', 'cgroup.conf', 'topology.conf')
          for how in SAVINGS if how != 'plain'),
    ]


def draw(own_lines, seed, count):
    """Every change by itself, in an order that the seed gives; after those, two or three at once."""
    chance = random.Random(seed)
    changes = all_changes()
    chance.shuffle(changes)
    for number in range(count):
        files = sound_files(own_lines)
        some = [changes[number]] if number < len(changes) else chance.sample(changes, chance.choice((2, 2, 3)))
        for change, *arguments in some:
            change(files, *arguments)
        yield files
