/** What a reviewer must see for each outcome to pass. */
export const WHAT_TO_SEE = {
  1: "Started without the files that hold an earlier key, it calls integrations.insert, and then opens a job. If it cannot, judge the rest with the files back.",
  2: "The page shows the job's parts. An added part is in the sandbox's record, and the earlier ones still are.",
  3: "The page shows suppliers, with the prices in the sandbox's record.",
  4: "Clicks in the page take an order to order_confirmed.",
  5: "Hold deliveries, then order and confirm. Bad copies must change nothing. Released, they must change the open page, with a sign that they were verified.",
  6: "The page shows the total in the sandbox's record, and each line with its match status.",
};
