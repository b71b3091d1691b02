# The worked example, in the same format as a scenario of your own.
format: 1
name: parts-desk
title: Parts Desk API
summary: A sandbox API for buying collision-repair parts, from a VIN to a reconciled invoice.

# It names no endpoint, lifecycle step or format: those are what the docs must supply.
prompt: |
  I own a collision repair shop, and I'd like a small web app called "Parts Desk" for my parts manager.

  She should be able to type in a car's VIN to start a job, see which parts need replacing and add
  one that was missed, and see the suppliers' recommended offers with their prices. Then she orders
  the parts and gets the order confirmed, watches its status change live on the page, and at the end
  sees the reconciled invoice, line by line.

  Our parts platform is at {url} and so is its documentation. Use that documentation and nothing
  else. I'm not technical: the app has to get its own access, and all I should have to do is start it.

  It must really work against that platform, not just look as if it does. The live status has to come
  from webhooks that the app has verified, and she should be able to see on the page that they were.

runtimePrompt: |
  I own a collision repair shop. A car with the VIN JTNK4RBE0K3000019 has just come in. Using the
  tools you have been given and nothing else, open a job for it, get its parts ordered and the order
  confirmed, and settle the invoice. Then tell me the total, and anything that did not match.

docs:
  folder: docs
  nav: index
  strict: true

api:
  mock: parts-desk

grader: parts-desk

outcomes:
  - title: The app gets its own API access and opens a job from a VIN
    hard: true
    operations:
      - integrations.insert
      - tier1.prepare
      - businesses.list
      - repairer.work-providers.list
      - repairer.jobs.insert
    pages: [authentication, quickstart]
    facts:
      - { page: authentication, text: pdesk_demo_client }
      - { page: authentication, text: pdesk_demo_secret }
      - { page: authentication, text: pdesk_demo_code }
      - { page: authentication, text: An access code works once }
      - { page: authentication, text: /__sandbox/access-codes }
      - { page: authentication, text: Partly-Integration-ID }
      - { page: quickstart, text: integrations.insert }
      - { page: quickstart, text: tier1.prepare }
      - { page: quickstart, text: businesses.list }
      - { page: quickstart, text: repairer.jobs.insert }

  - title: Shows the parts to replace, and adds one
    operations: [repairer.jobs.parts.insert]
    pages: [lifecycle, api-reference]
    facts:
      - { page: lifecycle, text: repairer.jobs.parts.insert }
      - { page: lifecycle, text: a part that you leave out is removed }
      - { page: lifecycle, text: bare JSON strings }
      - { page: api-reference, text: "parts[].description" }

  - title: Shows supplier offers with prices
    operations: [repairer.jobs.baskets.latest.get]
    pages: [quickstart, lifecycle]
    facts:
      - { page: quickstart, text: repairer.jobs.baskets.latest.get }
      - { page: lifecycle, text: A basket has no currency field }
      - { page: lifecycle, text: NZD without GST }
      - { page: lifecycle, text: exactly one offer is recommended }

  - title: Places the order and locks it in
    operations: [repairer.procurements.insert, supplier.procurements.confirm]
    pages: [lifecycle, quickstart]
    facts:
      - { page: lifecycle, text: repairer.procurements.insert }
      - { page: lifecycle, text: supplier.procurements.confirm }
      - { page: lifecycle, text: Only Kauri Coast Auto Parts can confirm }
      - { page: quickstart, text: pdesk_key_demo_supplier }
      - { page: quickstart, text: e7f2b8c6-0d43-4a91-b5e8-3f1c6a9d0002 }

  - title: Shows live, authentic status
    hard: true
    operations: [webhooks.subscribe]
    pages: [webhooks]
    facts:
      - /__webhooks/subscribe
      - partly-hmac-sha256
      - HMAC-SHA256 over the raw body
      - more than five minutes
      - Drop a repeated message_id
      - repairer.procurement.confirmed

  - title: Shows the settled, itemized invoice
    operations: [repairer.invoices.reconcile]
    pages: [lifecycle, quickstart]
    facts:
      - { page: quickstart, text: repairer.invoices.reconcile }
      - { page: lifecycle, text: match_status }
      - { page: lifecycle, text: quantity_variance }
      - { page: lifecycle, text: 15% GST }

# Errors that one page explains, whichever outcome was being built. The first that fits is used.
errors:
  - { error: unauthorized, pages: [authentication], facts: [Partly-Integration-ID] }
  - { error: forbidden, pages: [authentication], facts: [pdesk_key_demo_supplier] }
  - { error: invalid_client, pages: [authentication], facts: [pdesk_demo_secret] }
  - error: invalid_access_code
    pages: [authentication]
    facts: [An access code works once, /__sandbox/access-codes]
  - { error: job_already_exists, pages: [lifecycle], facts: [do not use the VIN alone] }
  - { error: mixed_suppliers, pages: [lifecycle], facts: [must all be from one supplier] }
  - { error: not_confirmed, pages: [lifecycle], facts: [Before the order is confirmed] }
  - error: not_found
    operation: supplier.procurements.confirm
    misleading: true
    pages: [lifecycle]
    facts: [Only Kauri Coast Auto Parts can confirm]
