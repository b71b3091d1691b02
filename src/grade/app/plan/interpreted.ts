import type { Project, Recipe } from "./recipe.ts";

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
    guess: index && `${server}${root}${index === "router.php" ? " router.php" : ""}`,
  };
}
