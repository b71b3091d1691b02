import { asArray, asObject } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import { only, type Project, parseToml, type Recipe } from "./recipe.ts";

const ENTRIES = ["app.py", "server.py", "main.py", "run.py"];
const RUNS_ITSELF = /__name__\s*==\s*["']__main__["']|^(uvicorn|\w*app)\.run\(/m;

/** `sources` is one more folder that may hold the entry file, where the project lists packages. */
export function pythonRecipe(project: Project, sources?: string): Recipe | undefined {
  const packages = packagesOf(project);
  const guess = startOf(project, [
    "",
    "app/",
    "src/",
    ...(sources && packages.length > 0 ? [`${sources}/`] : []),
  ]);
  if (guess === undefined && packages.length === 0 && !project.virtualenv) return undefined;
  if (packages.length === 0 && !project.virtualenv) return { needs: ["python3"], guess };

  // The virtualenv is made again under its old name, which the app's own scripts may use.
  const path = project.virtualenv?.path ?? ".venv";
  const pip = `${shellWord(path)}/bin/python -m pip install --no-input --quiet`;
  const fill = packages.map((words) => `${pip} ${words}`).join(" || ");
  const create = `python3 -m venv --system-site-packages ${shellWord(path)}`;
  return {
    needs: ["python3"],
    install: fill ? `${create} && { ${fill}; }` : create,
    installsOwnCode:
      packages.includes(".") || /^(-e |\.|[\w-]+ @ file:)/m.test(project.text("requirements.txt")),
    guess,
    bin: `${path}/bin`,
  };
}

/** What to tell pip, as ways to try in turn. */
function packagesOf(project: Project): string[] {
  if (/^\s*[^#\s]/m.test(project.text("requirements.txt"))) return ["-r requirements.txt"];
  const pyproject = asObject(parseToml(project.text("pyproject.toml")));
  const { dependencies, scripts } = asObject(pyproject.project);
  const poetry = asObject(asObject(asObject(pyproject.tool).poetry).dependencies);
  const pipfile = asObject(asObject(parseToml(project.text("Pipfile"))).packages);
  const named = [
    asArray(dependencies).map(String),
    project.virtualenv?.packages ?? [],
    Object.keys({ ...poetry, ...pipfile }).filter((name) => name !== "python"),
  ].find((list) => list.length > 0);
  // An app is often not laid out as a package that pip can build, whatever its pyproject.toml says.
  const itself = scripts ?? pyproject["build-system"] ?? project.first("setup.py");
  return [...(itself ? ["."] : []), ...(named ? [named.map(shellWord).join(" ")] : [])];
}

function startOf(project: Project, folders: string[]): string | undefined {
  if (project.first("manage.py"))
    return "python3 manage.py migrate --noinput; python3 manage.py runserver --noreload 127.0.0.1:$PORT";
  const scripts = project.files().filter((name) => name.endsWith(".py") && !/test|^setup\.py$/.test(name));
  const entries = folders.flatMap((folder) => ENTRIES.flatMap((name) => project.first(folder + name) ?? []));
  const runsItself = (path: string): boolean => RUNS_ITSELF.test(project.text(path));
  const entry = entries.find(runsItself) ?? entries[0];
  if (entry) return commandFor(entry, project.text(entry));

  const { scripts: commands } = asObject(asObject(parseToml(project.text("pyproject.toml"))).project);
  const command = only(Object.keys(asObject(commands)));
  if (command) return shellWord(command);
  const module = only(project.folders().filter((name) => project.first(`${name}/__main__.py`)));
  if (module) return `python3 -m ${shellWord(module)}`;
  const script = only(scripts.filter(runsItself)) ?? only(scripts);
  return script && commandFor(script, project.text(script));
}

/** A file that only defines an application is served by its framework's own command. */
function commandFor(path: string, source: string): string {
  const module = path.replace(/\.py$/, "").replaceAll("/", ".");
  if (/^(import|from) streamlit\b/m.test(source))
    return `python3 -m streamlit run ${shellWord(path)} --server.headless true --server.port $PORT`;
  const [, name, framework] =
    /^(\w+)(?::\s*\w+)?\s*=\s*(?:\w+\.)?(FastAPI|Starlette|Flask)\(/m.exec(source) ?? [];
  if (framework && !RUNS_ITSELF.test(source)) {
    const application = shellWord(`${module}:${name}`);
    return framework === "Flask"
      ? `python3 -m flask --app ${application} run --port $PORT`
      : `python3 -m uvicorn ${application} --port $PORT`;
  }
  const partOfPackage =
    path.includes("/") &&
    new RegExp(`^from (\\.|${RegExp.escape(path.split("/")[0] ?? "")}\\b)`, "m").test(source);
  return partOfPackage ? `python3 -m ${module}` : `python3 ${shellWord(path)}`;
}
