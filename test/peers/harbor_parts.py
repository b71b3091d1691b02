"""Lets the real `harbor run` drive pdesk's tasks with no container engine and no model.

Each container is a folder, named to the task's scripts by PDESK_ROOT, and its commands are local processes.
Of a Dockerfile only COPY, WORKDIR and ENTRYPOINT are carried out. Trials share one port, so run one at a time.
"""

import asyncio
import json
import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

import yaml
from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import ApiRateLimitError
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.models.trajectories import Agent, Metrics, Step, Trajectory

FOLDERS = "app|logs|tests|solution|opt/pdesk|var/lib/pdesk|var/tmp/pdesk|run/pdesk"
ABSOLUTE = re.compile(rf"(?<![\w./}}\"-])(?=/(?:(?:{FOLDERS})\b|tmp/\.hb-))")
MACHINE = re.compile(r"PATH|HOME|TMPDIR|PDESK_BROWSER|PLAYWRIGHT_\w+|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|(?i:npm_config_\w+|\w+_proxy)")


class Container:
    def __init__(self, context: Path, env: dict[str, str]):
        self.root = Path(tempfile.mkdtemp(prefix="container-"))
        self.env, self.workdir, self.entrypoint, self.groups = env, "/", None, []
        for folder in ("logs/agent", "logs/verifier", "logs/artifacts", "tmp"):
            (self.root / folder).mkdir(parents=True)
        for line in (context / "Dockerfile").read_text().splitlines():
            word, _, rest = line.partition(" ")
            if word == "COPY":
                source, target = rest.split()
                shutil.copytree(context / source, self.path(target), dirs_exist_ok=True)
            elif word == "WORKDIR":
                self.workdir = rest
                self.path(rest).mkdir(parents=True, exist_ok=True)
            elif word == "ENTRYPOINT":
                self.entrypoint = " ".join(json.loads(rest))

    def path(self, inside) -> Path:
        return self.root / str(inside).lstrip("/")

    def mapped(self, text: str) -> str:
        return ABSOLUTE.sub(str(self.root), text)

    async def spawn(self, command, env=None, output=None):
        given = {name: self.mapped(value) for name, value in {**self.env, **(env or {})}.items()}
        machine = {name: value for name, value in os.environ.items() if MACHINE.fullmatch(name)}
        process = await asyncio.create_subprocess_exec(
            *("bash", "-c", self.mapped(command)),
            cwd=self.path(self.workdir),
            env={**machine, **given, "PDESK_ROOT": str(self.root), "XDG_CONFIG_HOME": str(self.path("config"))},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        self.groups.append(process)
        return process

    async def run(self, command, env=None) -> ExecResult:
        process = await self.spawn(command, env, asyncio.subprocess.PIPE)
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)

    async def stop(self):
        for process in self.groups:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGTERM)
                await process.wait()


class LocalProcesses(BaseEnvironment):
    @staticmethod
    def type():
        return "local-processes"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(docker_compose=True)

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").is_file()

    async def start(self, force_build):
        self.containers = {"main": Container(self.environment_dir, {})}
        compose = self.environment_dir / "docker-compose.yaml"
        services = yaml.safe_load(compose.read_text())["services"] if compose.exists() else {}
        for name, service in services.items():
            if name != "main":
                await self.start_sidecar(name, service, services["main"].get("volumes", []))

    async def start_sidecar(self, name, service, volumes_of_main):
        env = {key: os.environ[re.match(r"\$\{(\w+)", value)[1]] for key, value in service.get("environment", {}).items()}
        sidecar = self.containers[name] = Container(self.environment_dir / service["build"]["context"], env)
        for volume in service.get("volumes", []):
            target = volume.split(":")[1]
            sidecar.path(target).mkdir(parents=True)
            if {volume, f"{volume}:ro"} & set(volumes_of_main):
                link = self.containers["main"].path(target)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(sidecar.path(target))
        process = await sidecar.spawn(f"exec {sidecar.entrypoint}")
        while (await sidecar.run(" ".join(service["healthcheck"]["test"][1:]))).return_code != 0:
            if process.returncode is not None:
                raise RuntimeError(f"The service {name} exited with {process.returncode}")
            await asyncio.sleep(0.05)

    async def stop(self, delete):
        for container in getattr(self, "containers", {}).values():
            await container.stop()
            shutil.rmtree(container.root, ignore_errors=True)

    async def stop_service(self, service):
        await self.containers[service].stop()

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        return await self.containers["main"].run(command, self._merge_env(env))

    async def service_exec(self, command, *, service=None, cwd=None, env=None, timeout_sec=None, user=None):
        if self.is_main_service(service):
            return await self.exec(command, env=env)
        return await asyncio.wait_for(self.containers[service].run(command, env), timeout_sec)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self.containers["main"].path(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.containers["main"].path(target_dir), symlinks=True, dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        await self.service_download_file(source_path, target_path)

    async def download_dir(self, source_dir, target_dir):
        await self.service_download_dir(source_dir, target_dir)

    async def service_download_file(self, source_path, target_path, *, service=None):
        shutil.copy(self.containers[service or "main"].path(source_path), target_path)

    async def service_download_dir(self, source_dir, target_dir, *, service=None):
        shutil.copytree(self.containers[service or "main"].path(source_dir), target_dir, symlinks=True, dirs_exist_ok=True)


class Scripted(BaseAgent):
    """Runs a shell script in the agent's container. Exit 29 stands for a gateway's rate limit."""

    capabilities = AgentCapabilities(atif=True, mcp_servers=True)

    def __init__(self, *args, script, **kwargs):
        super().__init__(*args, **kwargs)
        self.script = Path(script).read_text()

    @staticmethod
    def name():
        return "scripted"

    def version(self):
        return "1.0"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        metrics = Metrics(prompt_tokens=1000, cached_tokens=400, completion_tokens=234)
        trajectory = Trajectory(
            session_id=str(self.logs_dir),
            agent=Agent(name=self.name(), version=self.version()),
            steps=[
                Step(step_id=1, source="user", message=instruction),
                Step(step_id=2, source="agent", message="On it.", metrics=metrics),
            ],
        )
        (self.logs_dir / "trajectory.json").write_text(json.dumps(trajectory.to_json_dict()))
        servers = {"MCP_URL": server.url for server in self.mcp_servers}
        result = await environment.exec(self.script, env=servers)
        (self.logs_dir / "printed.txt").write_text(f"{result.stdout}{result.stderr}")
        if result.return_code == 29:
            raise ApiRateLimitError("429 Too Many Requests")
