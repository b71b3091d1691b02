import type { LinkEvidence, LinkUnchecked } from "../../record/formats/link-evidence.ts";

export function linkEvidenceText(evidence: LinkEvidence): string {
  switch (evidence.code) {
    case "answered":
      return `The site answers ${evidence.target} with "not found".`;
    case "no_file":
      return `It links to ${evidence.target}, and there is no such file.`;
    case "no_route":
      return `It links to ${evidence.target}, which no page, file or redirect answers.`;
    case "not_in_skill":
      return `It links to ${evidence.target}, and the skill holds no such file.`;
    case "unresolved":
      return `It links to ${evidence.target}, which pdesk cannot find. Your site's generator or host may supply it.`;
    case "no_anchor":
      return `It links to #${evidence.anchor}, and ${evidence.page} has no such heading.`;
    case "unreached":
      return `No link or navigation leads to this page${evidence.needed ? ", and the scenario needs it." : ". If that is meant, mark it as hidden."}`;
  }
}

/** Each follows a number. */
export const LINK_UNCHECKED: Record<LinkUnchecked, string> = {
  external: "to other sites, which pdesk does not contact",
  unseen: "to places that pdesk cannot see, such as a file above the docs folder",
  absent_section:
    "into a section that the docs lack as a whole, which a generator or another site may supply",
  unknown_headings: "into a page whose headings only its generator knows",
  unknown_navigation:
    "with no menu or sidebar file that pdesk knows. If your site has a menu, audit the built site",
};
