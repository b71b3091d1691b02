import { basename } from "node:path";
import { asArray, asObject, asText } from "../../../system/json.ts";
import { shellWord } from "../../../system/shell/word.ts";
import { only, type Project, parseToml, type Recipe } from "./recipe.ts";

export function goRecipe(project: Project): Recipe | undefined {
  const sources = (under: string): string[] =>
    project.files(under).filter((name) => /(?<!_test)\.go$/.test(name));
  const isMain = (under: string): boolean =>
    sources(under).some((name) => /^func main\(/m.test(project.text(`${under}/${name}`)));
  const commands = ["./cmd", ...project.folders("cmd").map((name) => `./cmd/${name}`)].filter(isMain);
  const main = isMain(".") ? "." : (only(commands) ?? commands.find((path) => /serve|web|app/.test(path)));
  const module = project.first("go.mod");
  if (!module && main !== ".") return undefined;
  const target = module ? main : sources(".").map(shellWord).join(" ");
  return {
    needs: ["go"],
    build: `go build -buildvcs=false ${target ? `-o .pdesk/app ${module ? shellWord(target) : target}` : "./..."}`,
    buildFetches: true,
    guess: target && ".pdesk/app",
  };
}

export function rustRecipe(project: Project): Recipe | undefined {
  if (!project.first("Cargo.toml")) return undefined;
  const cargo = asObject(parseToml(project.text("Cargo.toml")));
  const { name, "default-run": preferred } = asObject(cargo.package);
  const declared = asObject(only(asArray(cargo.bin))).name;
  const program = asText(preferred ?? declared ?? (project.first("src/main.rs") && name));
  return {
    needs: ["cargo"],
    build: "cargo build --quiet --target-dir target",
    buildFetches: true,
    guess: program && shellWord(`target/debug/${program}`),
  };
}

export function javaRecipe(project: Project): Recipe | undefined {
  const gradle = project.first("build.gradle", "build.gradle.kts");
  if (gradle) {
    const tool = project.first("gradlew") ? "sh gradlew" : "gradle";
    const boot = project.text(gradle).includes("org.springframework.boot");
    return {
      needs: tool === "gradle" ? ["java", "gradle"] : ["java"],
      build: `${tool} --no-daemon --quiet ${boot ? "bootJar" : "installDist"}`,
      buildFetches: true,
      guess: boot
        ? 'java -jar "$(ls build/libs/*.jar | grep -v plain)"'
        : '"$(ls build/install/*/bin/* | grep -v .bat$)"',
    };
  }
  if (project.first("pom.xml")) {
    const main = mainClassOf(project, javaFiles(project, "src/main/java"));
    return {
      needs: ["java", "mvn"],
      build: "mvn --batch-mode --quiet -DskipTests package dependency:copy-dependencies",
      buildFetches: true,
      guess: main && `java -cp 'target/classes:target/dependency/*' ${main}`,
    };
  }
  const sources = [...project.files().filter((name) => name.endsWith(".java")), ...javaFiles(project, "src")];
  const main = mainClassOf(project, sources);
  if (!main) return undefined;
  return {
    needs: ["java", "javac"],
    build: `javac -encoding UTF-8 -cp 'lib/*' -d .pdesk/classes ${sources.map(shellWord).join(" ")}`,
    guess: `java -cp '.pdesk/classes:lib/*:.:src:src/main/resources' ${main}`,
  };
}

function javaFiles(project: Project, under: string): string[] {
  if (project.folders(under).length + project.files(under).length === 0) return [];
  const found = new Bun.Glob("**/*.java").scanSync(`${project.folder}/${under}`);
  return [...found]
    .filter((path) => !path.startsWith("test/"))
    .map((path) => `${under}/${path}`)
    .sort();
}

function mainClassOf(project: Project, sources: string[]): string | undefined {
  const mains = sources.filter((path) => /\bvoid\s+main\s*\(/.test(project.text(path)));
  const file = only(mains) ?? only(mains.filter((path) => /(Main|App|Application|Server)\.java$/.test(path)));
  if (!file) return undefined;
  const prefix = /^\s*package\s+([\w.]+)\s*;/m.exec(project.text(file))?.[1];
  return shellWord(`${prefix ? `${prefix}.` : ""}${basename(file, ".java")}`);
}

export function rubyRecipe(project: Project): Recipe | undefined {
  const entry = project.first("app.rb", "server.rb", "main.rb");
  const line = project.first("bin/rails")
    ? "ruby bin/rails server -p $PORT"
    : project.first("config.ru")
      ? "rackup -p $PORT"
      : entry && `ruby ${entry}`;
  if (!project.first("Gemfile")) return line ? { needs: ["ruby"], guess: line } : undefined;
  return {
    needs: ["ruby", "bundle"],
    install: "bundle config set --local path vendor/bundle && bundle install",
    guess: line && `bundle exec ${line}`,
  };
}

export function phpRecipe(project: Project): Recipe | undefined {
  const index = project.first("router.php", "public/index.php", "index.php");
  const composer = project.first("composer.json");
  if (!index && !composer) return undefined;
  // With PHP's one worker, a page that holds a stream open would block every webhook.
  const server = "PHP_CLI_SERVER_WORKERS=8 php -S 127.0.0.1:$PORT";
  const root = project.folders().includes("public") && index !== "index.php" ? " -t public" : "";
  return {
    needs: composer ? ["php", "composer"] : ["php"],
    install: composer && "composer install --no-interaction",
    installsOwnCode: composer !== undefined,
    guess: index && `${server}${root}${index === "router.php" ? " router.php" : ""}`,
  };
}
